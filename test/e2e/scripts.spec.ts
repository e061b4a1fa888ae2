import { beforeEach, describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { Gate } from '../support/gate.js';
import type { Json } from '../support/json.js';
import { callTool, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

let made: Json[];
let gate: Gate;
beforeEach(() => {
  made = [];
  gate = new Gate();
});

const tool = (name, run, more = {}) => ({
  name,
  description: name,
  parameters: z.looseObject({}),
  run: (args) => {
    made.push({ name, ...args });
    return run(args);
  },
  ...more,
});

const server = useServer({
  codeConfig: () => ({
    codeTools: [
      tool('echo', (args) => args),
      tool('large', () => 'x'.repeat(900_000)),
      tool('held', () => gate.pass().then(() => 'Let go.')),
      tool('broken', () => Promise.reject(new Error('Out of order.'))),
      tool('refund', () => 'Refunded.', { approval: true }),
      tool('orders', () => [
        { id: 'ORD-48213', total: 120.5 },
        { id: 'ORD-77120', total: 311.25 },
      ]),
      tool('ship', () => 'Shipped.', {
        parameters: z.object({ order: z.string() }),
        sources: { '/order': ['orders'] },
      }),
      tool('whose', (args) => args, { parameters: z.object({ who: z.string() }), bind: { who: 'end_user.id' } }),
      tool('unlisted', () => 'Ran.'),
    ],
    agents: {
      clerk: {
        code: true,
        tools: ['echo', 'large', 'held', 'broken', 'refund', 'orders', 'ship', 'whose'],
        public: true,
        memory: false,
      },
    },
  }),
});
const { model, user: admin } = server;

let serial = 0;
async function start(code, { client = admin, answer = 'Done.' } = {}) {
  const script = model.on(`Task ${serial++}.`, callTool('run_code', { code }), say(answer));
  return { script, runId: await client.submit(await client.newSessionWith('clerk'), script) };
}
const resultOf = async (code, options?) => (await admin.ended((await start(code, options)).runId)).results[0];

it('the model gets what a script logs and returns, and nothing of its inner calls', async () => {
  const { runId, script } = await start(`
    const [text, { word }] = await Promise.all([tools.large(), tools.echo({ word: 'secret' })]);
    console.log('length', text.length, { a: 1 });
    return { letters: word.length };`);
  const { calls, results } = await admin.ended(runId);
  expect(script.requests[1]!.toolResults).toEqual(['length 900000 {"a":1}\n{"letters":6}']);
  expect(calls.map(({ name, parent_call_id }) => [name, parent_call_id])).toEqual([
    ['run_code', undefined],
    ['large', calls[0].call_id],
    ['echo', calls[0].call_id],
  ]);
  expect(results[1].result).toHaveLength(900_000);
});

it("a call that fails throws with its code, and search or a script never widens the agent's tools", async () => {
  const { result } = await resultOf(`
    const codes = [];
    for (const name of ['broken', 'unlisted', 'ship', 'run_code', 'ask_user'])
      await tools[name]({}).catch((error) => codes.push(error.code));
    return codes;`);
  expect(JSON.parse(result)).toEqual(['failed', 'unknown_tool', 'invalid_arguments', 'unknown_tool', 'unknown_tool']);
  expect(made).toEqual([{ name: 'broken' }]);
});

it('it has nothing of the host', async () => {
  const names = ['fetch', 'process', 'require', 'setTimeout', 'std', 'os'];
  expect((await resultOf(`return ${JSON.stringify(names)}.filter((name) => name in globalThis)`)).result).toBe('[]');
  expect((await resultOf(`await import('node:fs')`)).error).toBe('failed');
});

it('it waits for an approval across a restart, and its clock, random numbers and calls repeat', async () => {
  const { runId } = await start(`
    const drawn = { random: Math.random(), now: Date.now(), hour: new Date(0).getHours() };
    await tools.echo(drawn);
    return [drawn, await tools.refund({}), await tools.refund({ again: true }).catch((error) => error.code)];`);
  const first = await admin.parked(runId);
  expect(await admin.get('/approvals')).toMatchObject([{ run_id: runId, name: 'refund' }]);
  await server.restart();
  await admin.expect(204, 'post', first, { approved: true });
  await until('the refund', () => made.length === 2);
  await admin.expect(204, 'post', await admin.parked(runId), { approved: false });
  const [drawn, ...rest] = JSON.parse((await admin.ended(runId)).results[0].result);
  expect([made, rest]).toEqual([
    [{ name: 'echo', ...drawn }, { name: 'refund' }],
    ['Refunded.', 'denied'],
  ]);
  expect([drawn.hour, Math.abs(drawn.now - Date.now()) < 600_000]).toEqual([0, true]);
  expect((await resultOf('return Math.random()')).result).not.toBe(String(drawn.random));
});

it('calls run 16 at a time, and those that it did not await finish first', async () => {
  const { runId } = await start(`for (let n = 0; n < 20; n++) tools.held({ n }); return 'early';`);
  await gate.reached(16);
  expect([made.length, await admin.statusOf(runId)]).toEqual([16, 'running']);
  gate.open();
  const trace = await admin.ended(runId);
  expect([made.length, trace.payloads('tool_result').at(-1).result]).toEqual([20, '"early"']);
});

it('a cancel closes its calls', async () => {
  const { runId } = await start('await tools.held(); await tools.echo();');
  await gate.reached();
  await admin.expect(204, 'delete', `/runs/${runId}`);
  expect((await admin.ended(runId, 'cancelled')).errors).toEqual(['cancelled', 'cancelled']);
  gate.open();
});

it('arguments are bound and traced, and an end user sees none of it', async () => {
  const customer = await server.newEndUser();
  const { runId } = await start(
    `const [{ id }] = await tools.orders();
    await tools.ship({ order: id });
    return [await tools.whose({ who: 'other' }), await tools.ship({ order: 'ORD-' + (90000 + 1) }).catch((error) => error.code)];`,
    { client: customer },
  );
  const [whose, invented] = JSON.parse((await admin.ended(runId)).results[0].result);
  expect([whose, invented]).toEqual([{ who: customer.id }, 'untrusted_source']);
  expect(made.filter(({ name }) => name === 'ship')).toEqual([{ name: 'ship', order: 'ORD-48213' }]);
  expect(JSON.stringify(await customer.frames(runId))).not.toMatch(/ORD-|tools\./);
});

it('its result is a source for a figure that it worked out, and for no other', async () => {
  const { runId } = await start(
    `const sum = (await tools.orders()).reduce((all, { total }) => all + total, 0);
    return { sum, fee: 987.65, id: 'ORD-' + (50000 + 123) };`,
    { answer: 'It is 431.75, with a fee of 987.65, for ORD-50123 and ORD-77120.' },
  );
  const { provenance } = (await admin.ended(runId)).steps.at(-1)!.payload;
  expect(provenance.map(({ value, source }) => [value, Boolean(source)])).toEqual([
    ['431.75', true],
    ['987.65', false],
    ['ORD-50123', false],
    ['ORD-77120', true],
  ]);
});

it('it sums a CSV of 5 MB, and makes a file', async () => {
  const rows = 300_000;
  const csv = `item,amount\n${'a thing of ours,2\n'.repeat(rows)}`;
  const { id } = (await admin.request('post', '/files').attach('file', Buffer.from(csv), 'sales.csv').expect(201)).body;
  const code = `
    const [{ id }] = await files.list();
    const lines = (await files.text(id)).trim().split('\\n').slice(1);
    const sum = lines.reduce((all, line) => all + Number(line.split(',')[1]), 0);
    await files.create('sum.txt', String(sum));
    return sum;`;
  model.otherwise = ({ toolResults }) => (toolResults.length ? say('Done.') : callTool('run_code', { code }));
  const runId = await admin.submit(await admin.newSessionWith('clerk'), 'Sum it.', { attachments: [id] });
  const { steps, results } = await admin.ended(runId, 'completed', 60);
  expect([results[0].result, steps.at(-1)!.payload.attachments]).toMatchObject([
    String(2 * rows),
    [{ name: 'sum.txt' }],
  ]);
}, 90_000);

describe('the model is told of', () => {
  it.each([
    ['a syntax error', 'const a = 1;\nconst = 2;', /Line 2: SyntaxError/],
    ['a throw', 'const a = null;\n\na.b;', /Line 3: TypeError/],
    ['a failed call', 'await tools.echo();\nawait tools.broken();', /1 of echo.*Line 2: .*Out of order/s],
    ['a promise that never settles', 'await new Promise(() => {});', /nothing will settle/],
    ['endless recursion', 'const again = () => again() + 1;\nagain();', /stack overflow/],
    ['a growing array', 'const all = [];\nfor (;;) all.push(new Array(1e6).fill(1));', /256 MB|5 s/],
    ['too many calls', 'for (let n = 0; n <= 1000; n++) tools.echo();', /1000 calls/],
  ])('%s', async (_, code, told) => {
    expect(await resultOf(code)).toMatchObject({ error: 'failed', result: expect.stringMatching(told) });
  });

  it("an endless loop, while another user's script runs", async () => {
    const { runId } = await start('await tools.echo();\nfor (;;) try { for (;;); } catch {}');
    await until('the loop', () => made.length);
    expect((await resultOf('return 1', { client: await server.newEndUser() })).result).toBe('1');
    expect((await admin.ended(runId)).results[0]).toMatchObject({
      error: 'failed',
      result: expect.stringMatching(/5 s/),
    });
  });
});
