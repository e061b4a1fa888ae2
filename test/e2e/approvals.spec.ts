import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { stepsOf } from '../support/event-stream.js';
import { Gate } from '../support/gate.js';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { Trace } from '../support/trace.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

// With room for one run, a parked run that kept its place would block every other.
const server = useServer({ settings: { WORKER_CONCURRENCY: '1' } });
const { model, outside, user, sandbox } = server;

beforeAll(() => {
  const parameters = { type: 'object', properties: { order: { type: 'string' } }, required: ['order'] };
  const tool = (name) => ({ description: name, url: `${outside.url}/${name}`, parameters });
  sandbox.writeConfigFile({
    httpTools: { refund: { ...tool('refund'), approval: true }, look_up: tool('look_up') },
    tools: { calculator: { approval: true } },
  });
  return server.restart();
}, 120_000);
beforeEach(() => outside.on('POST /refund', ({ body }) => ({ body: `Refunded ${body.order}.` })));

const refund = (order, envelope = {}) => toolCall('refund', { order, ...envelope });
const newSession = () => user.newSession(['refund', 'look_up', 'calculator']);
const traceOf = async (id) => new Trace({}, await user.get(`/runs/${id}/steps`));
const decide = (id, { call_id }, body, caller = user) =>
  caller.request('post', `/runs/${id}/approvals/${call_id}`, body);
const approve = (id, ask) => decide(id, ask, { approved: true }).expect(204);

async function asksOf(id) {
  await until('the run to park', async () => (await user.statusOf(id)) === 'needs_approval');
  return (await traceOf(id)).payloads('needs_approval');
}

async function park(...calls) {
  const script = model.on('Go.', callTools(...calls), say('Done.'));
  const session = await newSession();
  const id = await user.submit(session, script);
  return { script, session, id, asks: await asksOf(id) };
}

describe('a call that needs approval', () => {
  it('starts only after it, and one stream shows it all', async () => {
    const { id, asks } = await park(refund('A'));
    expect(asks).toEqual([{ call_id: expect.any(String), name: 'refund', arguments: { order: 'A' }, provenance: [] }]);
    expect(outside.requests).toEqual([]);
    const stream = await user.stream(id);
    await stream.sees('needs_approval');

    await approve(id, asks[0]);
    const trace = await user.ended(id);
    expect(trace.types.join(' ')).toBe('llm_call needs_approval approval tool_call tool_result llm_call final_answer');
    expect(trace.payloads('approval')).toEqual([
      {
        call_id: asks[0].call_id,
        approved: true,
        reason: null,
        decided_as: 'staff',
        decided_by: (await user.get('/auth/me')).id,
      },
    ]);
    expect(trace.results).toMatchObject([{ call_id: asks[0].call_id, result: 'Refunded A.', error: null }]);
    expect(outside.requests).toHaveLength(1);
    expect(stepsOf(await stream.toEnd())).toEqual(trace.steps);
  });

  it('never starts if denied, and the model hears why', async () => {
    const { id, asks, script } = await park(refund('A'));
    await decide(id, asks[0], { approved: false, reason: 'Past thirty days.' }).expect(204);
    expect((await user.ended(id)).errors).toEqual(['denied']);
    expect(script.requests[1]!.toolResults).toEqual([expect.stringContaining('Past thirty days.')]);
    expect(outside.requests).toEqual([]);
  });

  it('can be of a built-in tool', async () => {
    const needing = (await user.get('/tools')).filter(({ approval }) => approval);
    expect(needing.map(({ name }) => name)).toEqual(['calculator', 'refund']);
    const { id, asks } = await park(toolCall('calculator', { expression: '6 * 7' }));
    await approve(id, asks[0]);
    expect((await user.ended(id)).results).toMatchObject([{ result: '42' }]);
  });

  it('waits for the decisions on all the calls of its reply', async () => {
    const { id, asks } = await park(refund('A'), refund('B'), refund('C'));
    await approve(id, asks[2]);
    await decide(id, asks[1], { approved: false }).expect(204);
    expect((await assertRefused(decide(id, asks[1], { approved: true }), 409)).code).toBe('already_decided');
    expect([await user.statusOf(id), outside.requests]).toEqual(['needs_approval', []]);
    await approve(id, asks[0]);
    expect((await user.ended(id)).errors).toEqual([null, 'denied', null]);
    expect(outside.requests.map(({ body }) => body.order).sort()).toEqual(['A', 'C']);
  });

  it("parks after the reply's other calls, which are not repeated", async () => {
    const gate = new Gate();
    outside.on('POST /look_up', () => gate.pass().then(() => ({ body: 'Found.' })));
    const script = model.on('Go.', callTools(refund('A'), toolCall('look_up', { order: 'A' })), say('Done.'));
    const id = await user.submit(await newSession(), script);
    await gate.reached();
    expect(await user.statusOf(id)).toBe('running');
    gate.open();
    const [ask] = await asksOf(id);
    expect((await traceOf(id)).results).toMatchObject([{ result: 'Found.' }]);
    await approve(id, ask);
    await user.ended(id);
    expect(outside.requests.map(({ path }) => path)).toEqual(['/look_up', '/refund']);
  });

  it('asks again when the model makes the same call again', async () => {
    const script = model.on('Go.', callTools(refund('A')), callTools(refund('A')), say('Done.'));
    const id = await user.submit(await newSession(), script);
    await approve(id, (await asksOf(id))[0]);
    const [, second] = await asksOf(id);
    expect(outside.requests).toHaveLength(1);
    await decide(id, second, { approved: false }).expect(204);
    expect((await user.ended(id)).errors).toEqual([null, 'denied']);
  });

  it("is settled before the reply's question", async () => {
    const { id, asks } = await park(toolCall('ask_user', { question: 'Which card?' }), refund('A'));
    await approve(id, asks[0]);
    expect((await user.ended(id, 'needs_input')).errors).toEqual([null]);
  });

  it.each([
    ['invalid_arguments', refund([17]), ['refund']],
    ['assumed', refund('A', { grounding: 'assumed' }), ['refund']],
    ['unknown_tool', refund('A'), []],
  ])('never asks if it would be refused as %s', async (error, call, tools) => {
    const trace = await user.run(await user.newSession(tools), model.on('Go.', callTools(call), say('Done.')));
    expect([trace.errors, trace.payloads('needs_approval'), outside.requests]).toEqual([[error], [], []]);
  });
});

describe('a decision', () => {
  it('is taken once, of many sent together', async () => {
    const { id, asks } = await park(refund('A'));
    const choices = [true, false, true, false, true, false];
    const responses = await Promise.all(choices.map((approved) => decide(id, asks[0], { approved })));
    expect(responses.map(({ status }) => status).sort()).toEqual([204, 409, 409, 409, 409, 409]);
    const approved = choices[responses.findIndex(({ status }) => status === 204)];
    expect((await user.ended(id)).payloads('approval')).toMatchObject([{ approved }]);
    expect(outside.requests).toHaveLength(approved ? 1 : 0);
  });

  it("must be the owner's, well formed, and about a call that asked", async () => {
    const { id, asks } = await park(refund('A'));
    await assertRefused(decide(id, asks[0], { approved: true }, server.guest), 401);
    await assertRefused(decide(id, asks[0], { approved: true }, await server.newUser()), 404);
    await assertRefused(decide(id, { call_id: 'unheard' }, { approved: true }), 404);
    await assertRefused(decide(id, asks[0], {}), 422, 'approved');
    await assertRefused(decide(id, asks[0], { approved: 'false' }), 422, 'approved');
    await assertRefused(decide(id, asks[0], { approved: false, reason: 'x'.repeat(2001) }), 422, 'reason');
    expect((await traceOf(id)).types).toEqual(['llm_call', 'needs_approval']);
  });
});

it("a full worker's next slot goes to the user with the fewest runs", async () => {
  const [gate, started] = [new Gate(), [] as string[]];
  model.otherwise = ({ prompt }) => (started.push(prompt), say('Done.', { pause: { gate } }));
  const ids: string[] = [];
  while (ids.length < 4) ids.push(await user.submit(await newSession(), 'Heavy.'));
  await gate.reached();
  const newcomer = await server.newUser();
  await newcomer.submit(await newcomer.newSession(), 'Light.');
  gate.open();
  for (const id of ids) await user.ended(id);
  expect(started).toEqual(['Heavy.', 'Light.', 'Heavy.', 'Heavy.', 'Heavy.']);
});

describe('a parked run', () => {
  it('holds its session, but no worker', async () => {
    const { id, asks, session } = await park(refund('A'));
    const behind = await user.submit(session, model.on('Next.', say('Done.')));
    await user.run(await newSession(), model.on('Elsewhere.', say('Done.')));
    expect(await user.statusOf(behind)).toBe('queued');
    await assertRefused(user.request('post', `/sessions/${session}/run`, { message: 'Now.', on_busy: 'reject' }), 409);
    await approve(id, asks[0]);
    await user.ended(behind);
  });

  it.each(['a cancel', 'an interrupt'])('ends on %s with no call made, and its session goes on', async (way) => {
    const { id, asks, session } = await park(refund('A'), refund('B'));
    await approve(id, asks[0]);
    if (way === 'a cancel') await user.expect(204, 'delete', `/runs/${id}`);
    const fields = { on_busy: way === 'a cancel' ? 'reject' : 'interrupt' };
    await user.run(session, model.on('Next.', say('Done.')), 'completed', fields);
    expect((await user.ended(id, 'cancelled')).calls).toEqual([]);
    expect((await assertRefused(decide(id, asks[1], { approved: true }), 409)).code).toBe('run_ended');
    expect(outside.requests).toEqual([]);
  });

  it('is cancelled with those behind it when the messages are deleted', async () => {
    const { id, session } = await park(refund('A'));
    const behind = await user.submit(session, 'Never run.');
    await user.expect(204, 'delete', `/sessions/${session}/messages`);
    for (const run of [id, behind]) await user.ended(run, 'cancelled');
    await user.run(session, model.on('Next.', say('Done.')), 'completed', { on_busy: 'reject' });
  });

  it('survives a restart, and its wait does not count towards RUN_TIMEOUT', async () => {
    const script = model.on('Go.', callTool('refund', { order: 'A' }), say('Done.'));
    const id = await user.submit(await newSession(), script);
    const [ask] = await asksOf(id);
    const parkedAt = Date.now();
    await server.restart({ RUN_TIMEOUT: '4' });
    await until('the wait to exceed RUN_TIMEOUT', () => Date.now() - parkedAt > 4000);
    await approve(id, ask);
    expect((await user.ended(id)).types).not.toContain('run_resumed');
    expect([outside.requests.length, script.requests.length]).toEqual([1, 2]);
  });
});
