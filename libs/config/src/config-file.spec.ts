import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import { loadConfig } from './load-config.js';

const folder = mkdtempSync(join(tmpdir(), 'agentcore-config-'));
mkdirSync(join(folder, '.vscode'));
afterAll(() => rmSync(folder, { recursive: true }));

const TOKEN = 'token-0123456789';
const url = 'http://127.0.0.1:1/mcp';

function load(file) {
  const CONFIG_FILE = join(folder, '.vscode', 'mcp.json');
  writeFileSync(CONFIG_FILE, typeof file === 'string' ? file : JSON.stringify(file, null, 1));
  return loadConfig({ CONFIG_FILE, ENV_FILE: join(folder, 'none'), OPENAI_BASE_URL: url, TOKEN });
}
const server = (entry) => load({ servers: { crm: entry } }).file.mcpServers.crm;
const child = (fields) => server({ command: 'crm', ...fields });

describe('a placeholder', () => {
  it.each(['${TOKEN}', '${env:TOKEN}', '{env:TOKEN}', '${TOKEN:-none}', '$TOKEN', '%TOKEN%'])(
    '%s brings in a secret',
    (written) => {
      const config = load({
        models: { main: { apiKey: written } },
        servers: { a: { url, headers: { 'X-Team': `Bearer ${written}` } }, b: { command: 'b', env: { A: written } } },
      });
      expect(config.file).toMatchObject({
        models: { main: { apiKey: TOKEN } },
        mcpServers: { a: { headers: { 'X-Team': `Bearer ${TOKEN}` } }, b: { env: { A: TOKEN } } },
      });
      expect(config.withoutSecrets(TOKEN)).toBe('[redacted]');
    },
  );

  it.each([
    ['${UNSET:-http://a:1}', 'http://a:1'],
    ['${UNSET:-}', ''],
    ['${workspaceFolder}${/}data', join(folder, 'data')],
    ['${userHome}', homedir()],
  ])('%s gives %j', (written, value) => expect(child({ args: [written] }).args).toEqual([value]));

  it.each(['pa$$word', 'pa$WORD', '$ecret', '$2b$10$ABC', '%C3%A9%AB%', '{"a":1}'])('is not seen in %s', (A) =>
    expect(child({ env: { A } }).env).toEqual({ A }),
  );

  it.each([
    ['${input:api-key}', 'input:api-key'],
    ['${{ secrets.CRM }}', 'secrets.CRM'],
    ['{file:hunter}', 'file:'],
    ['${env:UNSET}', 'reads UNSET'],
    ['Bearer $UNSET', 'reads UNSET'],
    ['%UNSET%', 'reads UNSET'],
    ['${UNSET:?hunter2}', 'UNSET'],
    ['${A:-${TOKEN}}', '"A"'],
    ['${hunter2!}', 'a placeholder'],
  ])('%s is refused by name and line', (A, name) => {
    expect(() => child({ env: { A } })).toThrow(new RegExp(`^(?!.*hunter2).*line 6: servers.crm.env.A .*${name}`));
  });

  it('is left alone in prose and in scripts', () => {
    const description = 'Fills ${user.name}, ${env:X}, ${{ a }} and $HOME.';
    const parameters = { type: 'object', description };
    const { bill } = load({ httpTools: { bill: { url, description, parameters } } }).file.httpTools;
    expect(bill).toMatchObject({ description, parameters });
    const script = 'exec crm "${1:-a}" ${FILE%.txt} $HOME';
    expect(server({ command: '/bin/sh', args: ['-c', `${script} \${env:TOKEN}`] }).args[1]).toBe(`${script} ${TOKEN}`);
    expect(child({ args: ['-c', '${UNSET:-a}'] }).args[1]).toBe('a');
  });
});

describe("another client's file", () => {
  it('loads with its comments, commas and keys', () => {
    const { mcpServers } = load(`{ // ours
      "$schema": "x", "inputs": [],
      "servers": {
        "My Files": { "type": "local", "command": "files", "args": [8080], "disabled": false, "autoApprove": ["a"],
          "env": { "ID": 1234567890123456789, "V": 1.10, "ON": true, "NONE": null }, "tools": ["*"], },
        /* theirs */
        "io.github.some-company/customer-records": { "serverUrl": "${url}", "transport": "streamableHttp", "env": {},
          "description": "\${UNSET}", "disabledTools": ["drop"] },
        "off": { "command": "\${UNSET}", "disabled": true },
        "also off": { "url": "\${input:url}", "enabled": false },
      },
    }`).file;
    expect(Object.keys(mcpServers)).toEqual(['My_Files', 'some-company_customer-records']);
    expect(Object.values(mcpServers)).toMatchObject([
      { type: 'stdio', args: ['8080'], env: { ID: '1234567890123456789', V: '1.10', ON: 'true' }, includeTools: ['*'] },
      { type: 'http', url, excludeTools: ['drop'] },
    ]);
  });

  it('adds an envFile to env, and keeps its secrets', () => {
    writeFileSync(join(folder, 'crm.env'), 'API_KEY=north#wind\nREGION=south\n');
    const config = load({ servers: { crm: { command: 'crm', envFile: 'crm.env', env: { REGION: 'east' } } } });
    expect(config.file.mcpServers.crm.env).toEqual({ API_KEY: 'north#wind', REGION: 'east' });
    expect(config.withoutSecrets('north#wind')).toBe('[redacted]');
  });

  it.each([
    ...[0.5, 30, 300, 1800, 3600, 7200, 86_400].map((seconds) => [seconds, seconds]),
    [5000, 5],
    [60_000, 60],
    [600_000, 600],
    ['2000ms', 2],
    ['2000s', 2000],
  ])('has a timeout of %j read as %d s', (timeout, seconds) => expect(child({ timeout }).timeout).toBe(seconds));

  it.each([
    [300, 300],
    [2000, 2],
    [7500, 7.5],
    [60_000, 60],
  ])('has a timeout of %d beside a URL read as %d s', (timeout, seconds) =>
    expect(server({ url, timeout }).timeout).toBe(seconds),
  );

  it('may repeat a key with the same value', () => {
    expect(load('{"mcpServers": {"a": {"command": "a", "command": "a"}}}').file.mcpServers.a.command).toBe('a');
  });

  it.each([
    [{ timeout: 2000 }, 'timeout: it could be seconds or milliseconds'],
    [{ timeout: 36_000 }, 'timeout: it could be seconds or milliseconds'],
    [{ timeout: '2 days' }, 'timeout: must be'],
    [{ aproval: true }, 'aproval: the key "aproval" is not known'],
    [{ disabled: 'true' }, 'disabled: '],
    [{ transport: 'sse' }, 'transport: must be stdio'],
    [{ disabledTools: 'drop' }, 'disabledTools: '],
    [{ envFile: 'missing.env' }, 'envFile names a file that does not exist'],
  ])('is refused for %j, with the line', (fields, words) => {
    expect(() => child(fields)).toThrow(`mcp.json, line 5: servers.crm.${words}`);
  });

  it.each([
    ['{"servers": {"a": {"command": "a"},\n"a": {"command": "b"}}}', 'line 2: "a" is given twice'],
    ['{"servers": {"a_b": {"command": "a"},\n"a.b": {"command": "b"}}}', 'line 2: servers.a.b: another server'],
    ['{"servers": {"a": {"command": "a",\n"excludeTools": ["drop_*"]}}}', 'line 2: servers.a.excludeTools.0: must be'],
  ])('is refused as %j', (text, words) => expect(() => load(text)).toThrow(words));
});
