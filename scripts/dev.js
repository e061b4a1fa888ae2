// "npm start", built and started again after each edit. A mistake in an edit waits for the next one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { watch } from 'node:fs';
import { join } from 'node:path';
import { ensureInstalled, ROOT, SOURCE_FOLDERS } from './ensure.js';

const SETTINGS_FILES = ['.env', 'agentcore.json'];
const SETTLE_MS = 200;

ensureInstalled();
const entry = process.argv[2] ? [`dist/apps/${process.argv[2]}/src/main.js`] : ['dist/apps/cli/src/main.js', 'start'];
let child;
let timer;
let lastInLine = Promise.resolve();

const launch = (args) =>
  (child = spawn(process.execPath, ['--enable-source-maps', ...args], { cwd: ROOT, stdio: 'inherit' }));

async function stop() {
  if (child?.kill('SIGTERM')) await once(child, 'exit');
}

async function restart() {
  await stop();
  console.error('Building…');
  const [status] = await once(launch(['scripts/build.js']), 'exit');
  if (status === 0) launch(entry);
}

function onEdit() {
  clearTimeout(timer);
  timer = setTimeout(() => (lastInLine = lastInLine.then(restart)), SETTLE_MS);
}

for (const folder of SOURCE_FOLDERS) watch(join(ROOT, folder), { recursive: true }, onEdit);
watch(ROOT, (_, name) => SETTINGS_FILES.includes(name) && onEdit());
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stop().then(() => process.exit(0)));
onEdit();
