import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { CodeDocument, loadConfig } from '#config';
import { freePort } from '../support/loopback.server.js';
import { OFFLINE } from '../support/sandbox.js';
import { useServer } from '../support/use-server.js';

const PORT = String(await freePort());
const SECRETS = ['SHOP_KEY', 'GITHUB_SECRET', 'BACKUP_KEY', 'ANTHROPIC_API_KEY', 'ENCRYPTION_KEY'];
const settings = {
  ...OFFLINE,
  ...Object.fromEntries(SECRETS.map((name) => [name, `${name}, which is long enough for any key`])),
  PORT,
  PUBLIC_URL: `http://127.0.0.1:${PORT}`,
  SHOP_PORT: String(await freePort()),
  WEBHOOK_SECRET: `whsec_${'a'.repeat(32)}`,
};
const server = useServer({ settings });

const pathOf = (name) => resolve('examples/guides', name);
const namesEnding = (ending) =>
  readdirSync(pathOf('.')).flatMap((name) => (name.endsWith(ending) ? name.slice(0, -ending.length) : []));

test.each(namesEnding('.config.ts'))('the config %s loads', async (name) => {
  const path = pathOf(`${name}.config.ts`);
  const document = new CodeDocument(path, (await import(path)).default);
  expect(() => loadConfig(server.sandbox.settings(settings), document)).not.toThrow();
});

test.each(namesEnding('.txt'))('the program %s prints what its guide shows', async (name) => {
  await server.restart({ CONFIG_FILE: [`${name}.config.ts`, 'agent.config.ts'].map(pathOf).find(existsSync) });
  const env = { ...server.sandbox.settings(settings), AGENTCORE_URL: server.url, AGENTCORE_KEY: server.user.token };
  const args = ['--import', 'tsx', pathOf(`${name}.ts`)];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env, timeout: 30_000 });
  expect(stdout).toBe(readFileSync(pathOf(`${name}.txt`), 'utf8'));
});

test('the test of the guide to testing passes', async () => {
  const args = ['--import', 'tsx', '--test', '--test-reporter=tap', pathOf('test.ts')];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: server.sandbox.settings(OFFLINE) });
  expect(stdout).toContain('# pass 1');
});
