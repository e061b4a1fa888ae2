import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { StartError } from '#core';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { sandbox, user } = server;

const withTool = (fields, name = 'bill') => ({
  httpTools: { [name]: { description: 'Bills.', url: `${sandbox.outside.url}/bill`, ...fields } },
});
const writeText = (text) => writeFileSync(join(sandbox.folder, 'agentcore.json'), text);

/** The one line with which the start is refused. */
async function refusal(settings = {}) {
  const error = await server.restart(settings).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(StartError);
  expect(error.message).not.toMatch(/\n|hunter2/);
  return error.message;
}

describe('a mistake in the config file stops the start, and names', () => {
  it.each([
    ['url', { url: undefined }],
    ['url', { url: 'hunter2' }],
    ['url', { url: 'file:///hunter2' }],
    ['url', { url: 'http://user:hunter2@127.0.0.1/' }],
    ['description', { description: undefined }],
    ['description', { description: '' }],
    ['idempotent', { idempotent: 'true' }],
    ['approval', { approval: 1 }],
    ['aproval', { aproval: true }],
    ['timeout', { timeout: 0 }],
    ['timeout', { timeout: 301 }],
    ['timeout', { timeout: '30' }],
    ['headers', { headers: ['hunter2'] }],
    ['headers.X Key', { headers: { 'X Key': 'hunter2' } }],
    ['headers.X-Key', { headers: { 'X-Key': 'hunter2\r\nX-More: 1' } }],
    ['headers.X-Key reads UNSET_KEY', { headers: { 'X-Key': '${UNSET_KEY}' } }],
    ['parameters.type', { parameters: { type: 'string' } }],
    ['parameters', { parameters: { type: 'object', properties: { id: { type: 'text' } } } }],
    ['parameters', { parameters: { type: 'object', required: 'id' } }],
    ['parameters', { parameters: { type: 'object', properties: { id: { $ref: '#/$defs/missing' } } } }],
  ])("a tool's %s: %j", async (key, fields) => {
    sandbox.writeConfigFile(withTool(fields));
    expect(await refusal()).toMatch(new RegExp(`line \\d+: httpTools\\.bill.*${key}`));
  });

  it.each(['send invoice', 'x'.repeat(65), 'calculator', 'ask_user'])('a tool called %s', async (name) => {
    sandbox.writeConfigFile(withTool({}, name));
    expect(await refusal()).toContain(`httpTools.${name}`);
  });

  it.each([
    ['http_tools', { http_tools: {} }],
    ['httpTools', { httpTools: [] }],
    ['tools.calculater', { tools: { calculater: { approval: true } } }],
    ['tools.calculator.approval', { tools: { calculator: { approval: 'yes' } } }],
    ['mcpServers.crm.command: a server needs a "command" or a "url"', { mcpServers: { crm: {} } }],
    ['mcpServers.crm.url', { mcpServers: { crm: { url: 'hunter2' } } }],
    ['"command"', { mcpServers: { crm: { url: 'http://127.0.0.1:1/', command: 'hunter2' } } }],
    ['mcpServers.crm.type', { mcpServers: { crm: { url: 'http://127.0.0.1:1/', type: 'websocket' } } }],
    ['mcpServers.crm.timeout', { mcpServers: { crm: { url: 'http://127.0.0.1:1/', timeout: 301 } } }],
    ['mcpServers.crm.env.PIN', { mcpServers: { crm: { command: 'true', env: { PIN: [7] } } } }],
    ['mcpServers.crm.args.0', { mcpServers: { crm: { command: 'true', args: ['hunter2\0'] } } }],
    ['mcpServers.crm.tools.pay', { mcpServers: { crm: { command: 'true', tools: { pay: { aproval: true } } } } }],
    ['mcpServers.my__crm', { mcpServers: { my__crm: { command: 'true' } } }],
    ['tools.crm__pay', { mcpServers: { crm: { command: 'true' } }, tools: { crm__pay: { aproval: true } } }],
    ['models.backup.style', { models: { backup: { style: 'hunter2' } } }],
    ['models.backup.baseUrl', { models: { backup: { baseUrl: 'hunter2' } } }],
  ])('%s', async (key, file) => {
    sandbox.writeConfigFile(file);
    const message = await refusal();
    expect(message).toContain(key);
    expect(message).toMatch(/agentcore\.json, line \d+: /);
  });

  it('several keys at once', async () => {
    sandbox.writeConfigFile(withTool({ url: 'nowhere', timeout: -1 }));
    expect(await refusal()).toMatch(/bill\.url.*bill\.timeout/);
  });

  it('the line of broken JSON, without quoting it', async () => {
    writeText('{\n  "models": { "a": { "apiKey": "hunter2" "style": "chat" } }\n}');
    expect(await refusal()).toContain('agentcore.json is not valid JSON at line 2');
  });

  it('an encoding other than UTF-8', async () => {
    writeText(Buffer.from('{}', 'utf16le'));
    expect(await refusal()).toContain('agentcore.json is not UTF-8');
  });

  it('CONFIG_FILE, if it is missing or a folder', async () => {
    for (const CONFIG_FILE of [join(sandbox.folder, 'missing.json'), sandbox.folder]) {
      expect(await refusal({ CONFIG_FILE })).toContain('CONFIG_FILE');
    }
  });
});

describe('a config file', () => {
  it('may be empty', async () => {
    writeText('\n');
    await server.restart();
    expect(await user.get('/tools')).toContainEqual(expect.objectContaining({ name: 'calculator', approval: false }));
  });

  it('reads variables from the environment and .env, as plain text', async () => {
    writeFileSync(join(sandbox.folder, '.env'), 'TEAM=sales\n');
    sandbox.writeConfigFile(withTool({ description: 'Bills for ${TEAM} in ${PLACE}.' }));
    await server.restart({ PLACE: '"$&" ${TEAM}' });
    expect(await user.get('/tools')).toContainEqual({
      name: 'bill',
      description: 'Bills for sales in "$&" ${TEAM}.',
      parameters: { type: 'object', properties: {} },
      idempotent: false,
      approval: false,
    });
  });
});
