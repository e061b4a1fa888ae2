// "npm start", built and started again after each edit. A mistake in an edit waits for the next one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { ensureInstalled, ROOT, SOURCE_FOLDERS } from './ensure.js';

const SETTINGS_FILES = ['.env', 'agentcore.json'];
const SETTLE_MS = 200;

ensureInstalled();
const entry = process.argv[2] ? [`dist/apps/${process.argv[2]}/src/main.js`] : ['dist/apps/cli/src/main.js', 'start'];
let child;
let timer;
let watchers = [];
let lastInLine = Promise.resolve();

const launch = (args) =>
  (child = spawn(process.execPath, ['--enable-source-maps', ...args], { cwd: ROOT, stdio: 'inherit' }));

async function stop() {
  if (child?.kill('SIGTERM')) await once(child, 'exit');
}

// Each folder by itself: on Linux, a recursive watch loses a file once an editor has saved it by renaming.
function watchSources() {
  const folders = SOURCE_FOLDERS.flatMap((name) => foldersFrom(join(ROOT, name)));
  const previous = watchers;
  watchers = folders.map((folder) => watch(folder, onEdit));
  for (const watcher of previous) watcher.close();
}

function foldersFrom(folder) {
  const inner = readdirSync(folder, { withFileTypes: true }).filter((item) => item.isDirectory());
  return [folder, ...inner.flatMap(({ name }) => foldersFrom(join(folder, name)))];
}

async function restart() {
  await stop();
  watchSources();
  console.error('Building…');
  const [status] = await once(launch(['scripts/build.js']), 'exit');
  if (status === 0) launch(entry);
}

function onEdit() {
  clearTimeout(timer);
  timer = setTimeout(() => (lastInLine = lastInLine.then(restart)), SETTLE_MS);
}

watch(ROOT, (_, name) => SETTINGS_FILES.includes(name) && onEdit());
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stop().then(() => process.exit(0)));
onEdit();
