import { createHash } from 'node:crypto';
import { constants, cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { AppProcess } from './app-process.js';
import { Sandbox } from './sandbox.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const CACHE = join(ROOT, '.cache', 'template-database');

/** The folder of an embedded database as a first start leaves it. That takes seconds, so it is kept between runs. */
export async function ensureTemplate(): Promise<string> {
  const template = join(CACHE, schemaVersion());
  if (existsSync(template)) return template;

  const sandbox = await new Sandbox().start();
  try {
    const app = await AppProcess.spawn('cli', sandbox);
    await app.healthy().finally(() => app.stop());
    // Another run in this checkout may have been quicker.
    if (!existsSync(template)) replaceTemplate(template, join(sandbox.dataDir, 'postgres'));
  } finally {
    await sandbox.stop();
  }
  return template;
}

/** Spares the sandbox a first start. On real stores there is no template, since they migrate in a moment. */
export function copyTemplate(sandbox: Sandbox): void {
  const template = process.env.TEST_TEMPLATE_DATABASE;
  if (!template) return;
  // Without this mode each new file is truncated first, which makes ext4 write it to disk at once.
  cpSync(template, join(sandbox.dataDir, 'postgres'), { recursive: true, mode: constants.COPYFILE_EXCL });
}

function replaceTemplate(template: string, database: string): void {
  rmSync(CACHE, { recursive: true, force: true });
  // Copied aside and then moved, so that an interrupted run leaves no half-made template.
  const draft = `${template}.new`;
  cpSync(database, draft, { recursive: true });
  renameSync(draft, template);
}

/** Changes with the migrations, and with the packages, since PGlite and BullMQ have schemas of their own. */
function schemaVersion(): string {
  const folder = join(ROOT, 'libs', 'database', 'src');
  const sources = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => join(folder, name));
  const hash = createHash('sha256');
  for (const file of [join(ROOT, 'package-lock.json'), ...sources.sort()]) hash.update(readFileSync(file));
  return hash.digest('hex').slice(0, 16);
}
