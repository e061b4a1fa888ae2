import { beforeEach, expect, it } from '@jest/globals';
import { z } from 'zod';
import { Gate } from '../support/gate.js';
import type { Json } from '../support/json.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

/** The workflow's code in the present test. To assign it again is to deploy. */
let code: (flow: Json, input: Json) => unknown;
let effects: string[];
beforeEach(() => {
  effects = [];
  outside.on('POST /hooks', () => ({ status: 204 }));
});
const act = (name) => () => effects.push(name) && name;

const server = useServer({
  codeConfig: ({ outside }) => ({
    codeTools: [
      {
        name: 'pay',
        description: 'Pay.',
        parameters: z.object({ amount: z.number() }),
        approval: true,
        run: act('pay'),
      },
    ],
    agents: { classifier: { memory: false } },
    webhooks: [{ url: `${outside.url}/hooks`, secret: `whsec_${'a'.repeat(32)}`, events: ['run.completed'] }],
    workflows: [
      { name: 'job', input: z.object({ size: z.number().default(1) }), run: (input, flow) => code(flow, input) },
    ],
  }),
});
const { model, outside, user: admin } = server;

const start = async (run, body = {}) => {
  code = run;
  return (await admin.expect(202, 'post', '/workflows/job/runs', body)).run_id;
};
const outputOf = async (run) => (await admin.ended(await start(run))).run.output;
const codeOf = (promise) => promise.catch((error) => error.code);

it('its run is a run, with an output, a stream, a webhook and a place in the list', async () => {
  const runId = await start(
    async (flow, { size }) => {
      const day = await flow.step('day', () => new Date(0));
      return { size, day, isText: typeof day === 'string', for: flow.endUser.id };
    },
    { input: { size: 3 }, end_user: 'ann' },
  );
  const { run, calls } = await admin.ended(runId);
  const output = { size: 3, day: '1970-01-01T00:00:00.000Z', isText: true, for: 'ann' };
  expect([run, calls]).toMatchObject([{ workflow: 'job', output }, [{ step: 'day' }]]);
  expect(JSON.stringify(await admin.frames(runId))).toContain('final_answer');
  expect(await admin.get('/runs?workflow=job')).toMatchObject([{ run_id: runId, workflow: 'job' }]);
  await until('the webhook', () => outside.requests.some(({ body }) => body.data?.run_id === runId));
  expect(await (await server.newEndUser({}, 'ann')).get('/sessions')).toEqual([]);
});

it('bad input starts nothing, and a key starts one run', async () => {
  const before = await admin.get('/runs');
  const refusal = await admin.expect(422, 'post', '/workflows/job/runs', { input: { size: 'big' } });
  expect(JSON.stringify(refusal)).toContain('size');
  await admin.expect(404, 'post', '/workflows/other/runs', {});
  expect(await admin.get('/runs')).toEqual(before);

  code = (flow) => flow.step('once', act('once'));
  const send = (size) => admin.request('post', '/workflows/job/runs', { input: { size } }).set('idempotency-key', 'k');
  const ids = (await Promise.all([send(1), send(1), send(1)])).map(({ body }) => body.run_id);
  await admin.ended(ids[0]);
  expect([new Set(ids).size, effects, (await send(2)).status]).toEqual([1, ['once'], 409]);
});

it('a deploy may add, drop and reorder steps, and changed data is approved again', async () => {
  const runId = await start(async (flow) => {
    for (const name of ['a', 'dropped', 'b']) await flow.step(name, act(name));
    await flow.approval('review', { amount: 1 });
  });
  const first = await admin.parked(runId);
  expect(await admin.get('/approvals')).toMatchObject([{ run_id: runId, name: 'review', arguments: { amount: 1 } }]);
  code = async (flow) => {
    const results = [];
    for (const name of ['b', 'added', 'a']) results.push(await flow.step(name, act(name)));
    return [results, await flow.approval('review', { amount: 2 })];
  };
  await admin.expect(204, 'post', first, { approved: true });
  await until('the new step', () => effects.includes('added'));
  await admin.expect(204, 'post', await admin.parked(runId), { approved: false, reason: 'Too much.' });
  const { run } = await admin.ended(runId);
  expect(run.output).toEqual([['b', 'added', 'a'], { approved: false, reason: 'Too much.', data: { amount: 2 } }]);
  expect(effects).toEqual(['a', 'dropped', 'b', 'added']);
});

it('an error keeps its message and code, the first time and after a sleep', async () => {
  const seen: Json[] = [];
  const runId = await start(async (flow) => {
    const fail = () => Promise.reject(Object.assign(new Error(act('No stock.')()), { code: 'E_STOCK' }));
    seen.push(await flow.step('take', fail).catch(({ message, code }) => ({ message, code })));
    await flow.sleep('pause', 1);
  });
  const { steps } = await admin.ended(runId);
  expect([seen, effects]).toEqual([Array(2).fill({ message: 'No stock.', code: 'E_STOCK' }), ['No stock.']]);
  expect(Date.parse(steps.at(-1)!.occurred_at) - Date.parse(steps[0]!.occurred_at)).toBeGreaterThanOrEqual(1000);
});

it('a step has a timeout, and a tool keeps its policies', async () => {
  const runId = await start(async (flow) => [
    await codeOf(flow.step('slow', () => new Promise(() => undefined), { timeout: 0.05 })),
    await codeOf(flow.tool('wrong', 'pay', { amount: 'all' })),
    await codeOf(flow.tool('missing', 'steal')),
    await flow.tool('right', 'pay', { amount: 4821.5 }),
  ]);
  await admin.expect(204, 'post', await admin.parked(runId), { approved: true });
  expect((await admin.ended(runId)).run.output).toEqual(['timeout', 'invalid_arguments', 'unknown_tool', 'pay']);
});

it('agents run side by side, beyond the caps on runs and children, and one that fails or asks throws', async () => {
  const names = Array.from({ length: 40 }, (_, index) => `Ticket ${index}`);
  for (const name of names) model.on(name, say(JSON.stringify({ label: name })));
  model.on('Ask.', callTool('ask_user', { question: 'Which?' }));
  model.on('Fail.', httpError(400));
  const schema = z.object({ label: z.string() });
  const runId = await start(async (flow) => {
    const answers = await Promise.all(names.map((message) => flow.agent(message, 'classifier', { message, schema })));
    const others = ['Ask.', 'Fail.'].map((message) => codeOf(flow.agent(message, 'classifier', { message })));
    return [answers.map(({ output }) => output.label), await Promise.all(others)];
  });
  expect((await admin.ended(runId, 'completed', 60)).run.output).toEqual([names, ['needs_input', 'failed']]);
}, 90_000);

it('16 steps run at a time, and a fast chain does not wait for a slow step beside it', async () => {
  const gate = new Gate();
  const runId = await start(async (flow) => {
    const slow = flow.step('slow', () => gate.pass());
    await flow.step('first', act('first'));
    await Promise.all([
      slow,
      ...Array.from({ length: 30 }, (_, n) => flow.step(`held ${n}`, () => act(`${n}`)() && gate.pass())),
    ]);
  });
  await gate.reached(16);
  expect(effects).toHaveLength(16);
  gate.open();
  expect((await admin.ended(runId)).calls).toHaveLength(32);
});

it.each([
  ['a throw', () => Promise.reject(new Error('It broke.')), /It broke/],
  [
    'a name used twice',
    (flow) => flow.step('a', act('a')).then(() => codeOf(flow.step('a', act('again')))),
    /name "a"/,
  ],
  [
    'too many steps',
    (flow) => Promise.all(Array.from({ length: 5001 }, (_, n) => flow.sleep(`${n}`, 9))),
    /5000 steps/,
  ],
])('%s fails the run', async (_, run, message) => {
  const { error } = (await admin.ended(await start(run), 'failed')).run;
  expect([error, effects.includes('again')]).toMatchObject([
    { code: 'workflow_error', message: expect.stringMatching(message) },
    false,
  ]);
});

it('a sleeping one can be cancelled', async () => {
  const runId = await start((flow) => flow.sleep('long', 3600).then(act('woke')));
  await admin.waiting(runId);
  await admin.expect(204, 'delete', `/runs/${runId}`);
  expect([(await admin.ended(runId, 'cancelled')).errors, effects]).toEqual([['cancelled'], []]);
});

it('a schedule starts one', async () => {
  code = (_, input) => input;
  const at = new Date(Date.now() + 1000).toISOString();
  await admin.expect(422, 'post', '/schedules', { workflow: 'job', input: { size: 'big' }, at });
  const { id } = await admin.expect(201, 'post', '/schedules', { workflow: 'job', input: { size: 7 }, at });
  const runId = await until('its run', async () => (await admin.get(`/schedules/${id}`)).last_run_id);
  expect((await admin.ended(runId)).run.output).toEqual({ size: 7 });
  expect(await outputOf(() => undefined)).toBeNull();
});
