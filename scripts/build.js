import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { BUILD_STAMP, ROOT, SOURCE_FOLDERS } from './ensure.js';

const ASSET = /\.(md|html|js)$/;
const PAGES = [join('apps', 'console'), join('apps', 'widget')];
const startedAt = new Date();
process.chdir(ROOT);
rmSync(BUILD_STAMP, { force: true });

const steps = [
  // Types are checked by "npm run typecheck", which keeps a first start quick.
  ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json', '--noCheck'],
  ...PAGES.map((folder) => ['node_modules/vite/bin/vite.js', 'build', folder, '--logLevel', 'warn']),
  ['scripts/empty-database.js'],
];
// Under any other NODE_ENV, Vite would bundle React's slow development build.
const options = { stdio: ['ignore', 2, 2], env: { ...process.env, NODE_ENV: 'production' } };
const exits = await Promise.all(steps.map((args) => once(spawn(process.execPath, args, options), 'exit')));
if (exits.some(([status]) => status !== 0)) process.exit(1);

for (const folder of SOURCE_FOLDERS) {
  for (const file of readdirSync(folder, { recursive: true }).map((name) => join(folder, name))) {
    const isBundled = PAGES.some((page) => file.startsWith(page));
    if (ASSET.test(file) && !isBundled && statSync(file).isFile()) cpSync(file, join('dist', file));
  }
}
writeFileSync('dist/apps/widget/widget.js.gz', gzipSync(readFileSync('dist/apps/widget/widget.js'), { level: 9 }));
// Scalar's own package would install 250 MB to give us this one file; its Fastify plugin ships the same one.
const scalar = readFileSync('node_modules/@scalar/fastify-api-reference/dist/js/standalone.js', 'utf8');
// It tries whether eval is allowed, which breaks our Content-Security-Policy. It is given the answer instead.
writeFileSync('dist/apps/api/src/reference/scalar/standalone.js', scalar.replace('new Function(""),!0', '!1'));
cpSync('node_modules/@scalar/fastify-api-reference/LICENSE', 'dist/apps/api/src/reference/scalar/LICENSE');
chmodSync('dist/apps/cli/src/main.js', 0o755);

// Dated from the start, so that a file edited during the build is newer than it.
writeFileSync(BUILD_STAMP, '');
utimesSync(BUILD_STAMP, startedAt, startedAt);
