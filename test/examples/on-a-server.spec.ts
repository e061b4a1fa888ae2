import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { freePort } from '../support/loopback.server.js';
import { callTool, say } from '../support/model/index.js';
import { OFFLINE } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { model, user, sandbox } = server;

const SUPPORT = { CONFIG_FILE: 'examples/support/agentcore.config.ts', ...OFFLINE };
const agentcore = (...args) =>
  promisify(execFile)(process.execPath, ['dist/apps/cli/src/main.js', ...args], { env: sandbox.settings(SUPPORT) });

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

test.each(['offline', 'scripted'])('in the support example staff approve a refund, on the %s model', async (kind) => {
  const SHOP_PORT = String(await freePort());
  await server.restart({
    CONFIG_FILE: 'examples/support/agentcore.config.ts',
    SHOP_PORT,
    ...(kind === 'offline' && OFFLINE),
  });
  await agentcore('knowledge', 'sync', 'help', 'examples/support/help');
  model.on('How long does delivery take?', callTool('search_help', { query: 'delivery' }), ({ toolResults }) =>
    say(`2 to 4 days [${JSON.parse(toolResults[0]!)[0].ref}].`),
  );
  const order_id = 'A-1001';
  model.on(
    'Please refund $80 for order A-1001.',
    callTool('find_order', { order_id }),
    callTool('refund_order', { order_id, amount: 80 }),
    say('I have asked.'),
  );
  model.on('Let me pick a date for the kettle to be collected.', callTool('pick_date'), say('Friday, then.'));
  model.otherwise = ({ prompt }) => say(prompt.split('\n')[1]!);
  const env = { ...process.env, SHOP_PORT, AGENTCORE_URL: server.url, AGENTCORE_KEY: user.token };
  const demo = promisify(execFile)(process.execPath, ['--import', 'tsx', 'examples/support/demo.ts'], { env });
  demo.child.stdin!.end('Friday\nyes\n');
  expect((await demo).stdout).toMatch(
    /2 to 4.*\n.* Delivery, https[^]*Agent: .*Friday.*\nInbox: +customer-17 wants refund_order[^]*Shop: +refunded \$80 of A-1001\nAgent: .*Refunded \$80/,
  );
});

test("the support example's saved cases replay unchanged", async () => {
  const { stdout } = await agentcore('replay', '--agent', 'support', '--from', 'examples/support/cases.json');
  expect(stdout).toBe('0 of 4 cases changed.\n');
}, 120_000);

test("the support example's own tests pass", async () => {
  const args = ['--import', 'tsx', '--test', '--test-reporter=tap', 'examples/support/support.test.ts'];
  const env = sandbox.settings(OFFLINE);
  expect((await promisify(execFile)(process.execPath, args, { env })).stdout).toContain('# pass 5');
});
