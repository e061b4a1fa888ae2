import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { callTool, say } from '../support/model/index.js';
import { OFFLINE } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { model, user, sandbox } = server;

test('the MCP example offers its tools, one of them with an approval', async () => {
  sandbox.writeConfigFile(JSON.parse(readFileSync('examples/mcp/agentcore.json', 'utf8')));
  await server.restart();
  const find = async () => (await user.get('/tools')).find(({ name }) => name === 'notes__add_note');
  expect((await until('its tools', find)).approval).toBe(true);
  const script = model.on('List.', callTool('notes__list_notes'), say('None.'));
  const { results } = await user.run(await user.newSession(['notes__list_notes']), script);
  expect(results[0].result).toBe('There are no notes.');
});

test('the OpenAI client example gets its answer from the offline model', async () => {
  sandbox.writeConfigFile({});
  await server.restart(OFFLINE);
  const args = ['--import', 'tsx', 'examples/openai-client.ts', server.url];
  expect((await promisify(execFile)(process.execPath, args)).stdout).toContain('391');
});
