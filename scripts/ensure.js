// Lets each command work in a fresh clone. It may use only what comes with Node.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = join(dirname(fileURLToPath(import.meta.url)), '..');
export const BUILD_STAMP = join(ROOT, 'dist', '.built');
export const SOURCE_FOLDERS = ['apps', 'libs'];

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(message, command, args, options) {
  console.error(message);
  const { status } = spawnSync(command, args, { cwd: ROOT, stdio: ['ignore', 2, 2], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

export function ensureInstalled() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    console.error(`AgentCore needs Node 20.19 or later, and this is ${process.version}.`);
    process.exit(1);
  }
  // npm writes its own copy of the lock file last, and only when an install has succeeded.
  const isCurrent =
    changedAt(join(ROOT, 'node_modules', '.package-lock.json')) >= changedAt(join(ROOT, 'package-lock.json')) - 1000;
  if (isCurrent && (existsSync(join(ROOT, 'node_modules', 'typescript')) || isBuilt())) return;
  // No dependency needs its install script: each ships its binaries.
  run('Installing dependencies…', 'npm ci --ignore-scripts --include=dev --no-audit', [], { shell: true });
}

export function ensureBuilt() {
  if (!isBuilt()) run('Building…', process.execPath, [join(ROOT, 'scripts', 'build.js')]);
}

function isBuilt() {
  const builtAt = changedAt(BUILD_STAMP);
  const sources = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((file) => join(folder, file)),
  );
  return ['tsconfig.json', 'package-lock.json', ...sources].every((file) => changedAt(join(ROOT, file)) <= builtAt);
}
