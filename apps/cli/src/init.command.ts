import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { CONFIG_PATHS } from '#config';
import { StartError } from '#core';

const TEMPLATE = join(
  dirname(createRequire(import.meta.url).resolve('agentcore/package.json')),
  'examples/config-project',
);
const COPIED = ['agentcore.config.ts', 'prompts/support.md', 'tools/orders.ts', 'support.test.mjs'];

// Not in the template, since npm leaves such files out of a package.
const DOTFILES = {
  '.env': '# Without a key, the offline model answers.\n# OPENAI_API_KEY=\n',
  '.gitignore': '.data\n.env\nnode_modules\n',
};

export function init(): void {
  const present = CONFIG_PATHS.find((path) => existsSync(path));
  if (present) return console.log(`This folder has ${present} already, so nothing was written.`);
  // Half of the template, over somebody's own files, would not start.
  const taken = COPIED.find((path) => existsSync(path));
  if (taken) throw new StartError(`${taken} exists already, so nothing was written. Move it, or use an empty folder.`);

  const copies = COPIED.map((path) => [path, readFileSync(join(TEMPLATE, path), 'utf8')] as const);
  for (const [path, text] of [...copies, ...Object.entries(DOTFILES)]) {
    if (existsSync(path)) {
      console.log(`Kept  ${path}${path === '.gitignore' ? ' (add .data and .env to it)' : ''}`);
      continue;
    }
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: 'wx' });
    console.log(`Wrote ${path}`);
  }
  console.log('\nStart it with "npx agentcore dev", and ask the agent to "find order A-1001". "node --test" tests it.');
}
