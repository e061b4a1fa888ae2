import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import type { AppProcess } from '../support/app-process.js';
import { Client } from '../support/client.js';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useProcesses } from '../support/use-sandbox.js';
import { isRunning, McpShop, SHOP_KEY } from './mcp-shop.js';

const SLOW_MS = 180_000;
const { sandbox, spawn } = useProcesses();
const { model } = sandbox;
const shop = new McpShop('stdio');
const address = { url: '' };
const user = new Client(address);
let app: AppProcess;

async function start(settings = {}) {
  app = await (await spawn('cli', { TOOL_TIMEOUT: '120', ...settings })).healthy();
  address.url = app.url;
  if (!user.token) await user.register();
}

async function submit(message: string, ...tools: string[]) {
  await app.until('the shop', () => app.stdout.includes('An MCP server is connected'));
  const names = tools.map((tool) => `shop__${tool}`);
  const calls = callTools(...names.map((name) => toolCall(name, { item: 'kettle' })));
  return user.submit(await user.newSession(names), model.on(message, calls, say('Done.')));
}

beforeAll(() =>
  sandbox.writeConfigFile({ mcpServers: { shop: { ...shop.entry, tools: { refund: { approval: true } } } } }),
);
afterEach(() => shop.forget());
afterAll(() => shop.remove());

test.each(['SIGTERM', 'SIGKILL'] as const)(
  'a stubborn child, and what it started, end after %s to the parent',
  async (signal) => {
    await start();
    const pids = JSON.parse((await user.ended(await submit('Linger.', 'linger'))).results[0].result);
    expect(pids.map(isRunning)).toEqual([true, true]);
    expect((await app.stop(signal)).code).toBe(signal === 'SIGTERM' ? 0 : null);
    await until('both to end', () => !pids.some(isRunning));
  },
  SLOW_MS,
);

test(
  "a child's stderr is logged without its secret, and Ctrl-C lets its call finish",
  async () => {
    await start();
    await user.ended(await submit('Tell.', 'surroundings'));
    await app.until('the line', () => app.stdout.includes('My key is [redacted].'));
    expect(app.output).not.toContain(SHOP_KEY);

    shop.set('busy', true);
    const runId = await submit('Charge.', 'charge');
    await shop.noted('called', 2);
    app.signalGroup('SIGINT');
    shop.set('busy', false);
    expect((await app.exited()).code).toBe(0);
    await start();
    expect((await user.ended(runId)).errors).toEqual([null]);
  },
  SLOW_MS,
);

test(
  'runs that are taken up before the server has connected wait for it',
  async () => {
    await start({ RUN_LEASE: '4' });
    const parked = await submit('Refund.', 'refund');
    await until('the run to park', async () => (await user.statusOf(parked)) === 'needs_approval');
    shop.set('busy', true);
    const cutOff = await submit('Both.', 'stock', 'charge');
    await shop.noted('called', 2);
    await app.stop('SIGKILL');

    shop.set('held', true);
    await start();
    shop.set('busy', false);
    const { call_id } = (await user.get(`/runs/${parked}/steps`)).at(-1).payload;
    await user.expect(204, 'post', `/runs/${parked}/approvals/${call_id}`, { approved: true });
    const isTakenUp = (runId) => new RegExp(`${runId}.*Run (started|resumed)`).test(app.stdout);
    await app.until('both runs to be taken up', () => [parked, cutOff].every(isTakenUp));
    const other = model.on('Add.', callTool('calculator', { expression: '1 + 1' }), say('Two.'));
    await user.run(await user.newSession(['calculator']), other);
    shop.set('held', false);

    expect((await user.ended(parked)).errors).toEqual([null]);
    expect((await user.ended(cutOff)).errors).toEqual([null, 'outcome_unknown']);
    expect(
      shop
        .events('called')
        .map(({ called }) => called)
        .sort(),
    ).toEqual(['charge', 'refund', 'stock', 'stock']);
  },
  SLOW_MS,
);
