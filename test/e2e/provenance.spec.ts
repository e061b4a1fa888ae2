import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer({ settings: { EMBEDDING_MODEL: 'none', MEMORY_EXTRACTION: 'false' } });
const { model, outside, user, sandbox } = server;

beforeAll(() => {
  const parameters = { type: 'object', properties: { id: {}, plan: { enum: ['plan-500'] } } };
  const tool = (name) => ({ description: name, url: `${outside.url}/${name}`, parameters });
  sandbox.writeConfigFile({
    httpTools: { look_up: tool('look_up'), act: tool('act'), refund: { ...tool('act'), approval: true } },
  });
  return server.restart();
}, 120_000);
beforeEach(() => {
  outside.on('POST /look_up', () => ({ body: { order: 'ORD-70412', total: '1,250.00' } }));
  outside.on('POST /act', ({ body }) => ({ body: `Done with ${body.id}.` }));
});

const newSession = (grounding, fields = {}) =>
  user.newSession(['look_up', 'act', 'refund', 'calculator'], { grounding, ...fields });
const act = (id, options?) => callTool('act', { id }, options);
const play = (session, message, ...replies) => user.run(session, model.on(message, ...replies, say('Done.')));
const sourcesOf = ({ calls }) => calls.flatMap(({ provenance }) => provenance.map(({ source }) => source));
const firstResult = ({ id, steps }) => ({
  kind: 'tool_result',
  run_id: id,
  seq: steps.find(({ step_type }) => step_type === 'tool_result').seq,
});

describe('a verified session', () => {
  it('refuses an invented value by name, and runs the call once the value is looked up', async () => {
    const invented = act('ORD-70412', { content: 'It must be ORD-70412.' });
    const trace = await play(await newSession('verified'), 'Go.', invented, invented, callTool('look_up'), invented);
    expect(trace.errors).toEqual(['ungrounded', 'ungrounded', null, null]);
    expect(trace.results[0].result).toMatch(/ORD-70412 \(at \/id\).*Look .* calculate .* ask/);
    expect(outside.requests.map(({ path }) => path)).toEqual(['/look_up', '/act']);
  });

  it('refuses a sum done in the head, and takes it from the calculator', async () => {
    const sum = callTool('calculator', { expression: '152 + 103' });
    const trace = await play(await newSession('verified'), 'Pay 152 and 103.', act(255), sum, act(255));
    expect(trace.errors).toEqual(['ungrounded', null, null]);
  });

  it('asks no approval for a call that it would refuse', async () => {
    const trace = await play(await newSession('verified'), 'Go.', callTool('refund', { id: 'ORD-1' }));
    expect([trace.errors, trace.payloads('needs_approval')]).toEqual([['ungrounded'], []]);
  });

  it('forgets its sources with its messages', async () => {
    const session = await newSession('verified');
    expect((await play(session, 'Mine is ORD-31007.', act('ORD-31007'))).errors).toEqual([null]);
    await user.request('delete', `/sessions/${session}/messages`).expect(204);
    expect((await play(session, 'Again.', act('ORD-31007'))).errors).toEqual(['ungrounded']);
  });

  it("takes nothing from another session's runs", async () => {
    await play(await newSession('verified'), 'Mine is ORD-31007.', act('ORD-31007'));
    expect((await play(await newSession('verified'), 'Go.', act('ORD-31007'))).errors).toEqual(['ungrounded']);
  });
});

describe('provenance', () => {
  it('names each kind of source', async () => {
    const owner = await server.newUser();
    const memory = await owner.expect(201, 'post', '/memory', { content: 'My locker is L-204.' });
    const session = await owner.newSession(['look_up', 'act'], { system_prompt: 'The fee is 35.' });
    const args = { id: ['c-881', { total: 1250 }, 'L-204', 35, 'X-999'], plan: 'plan-500' };
    const script = model.on('Open the locker for C881.', callTool('look_up'), callTool('act', args), say('Done.'));
    const trace = await owner.run(session, script);
    expect(trace.errors).toEqual([null, null]);
    expect(trace.calls[1].provenance).toEqual([
      { path: '/id/0', value: 'c-881', source: { kind: 'user', text: 'C881' } },
      { path: '/id/1/total', value: '1250', source: { ...firstResult(trace), text: '1,250.00' } },
      { path: '/id/2', value: 'L-204', source: { kind: 'memory', memory_id: memory.id } },
      { path: '/id/3', value: '35', source: { kind: 'system' } },
      { path: '/id/4', value: 'X-999', source: null },
      { path: '/plan', value: 'plan-500', source: { kind: 'schema' } },
    ]);
  });

  it('sees earlier runs alike from a kept index and after a restart', async () => {
    const session = await newSession('declared');
    const first = await play(session, 'I am C881.', callTool('look_up', { id: 'C881' }));
    const second = await play(session, 'And my friend is C882.');
    const expected = [firstResult(first), { kind: 'user', run_id: first.id }, { kind: 'user', run_id: second.id }];
    const cite = async () => sourcesOf(await play(session, 'Go on.', act(['ORD-70412', 'C881', 'C882'])));
    expect(await cite()).toEqual(expected);
    await server.restart();
    expect(await cite()).toEqual(expected);
  });

  it.each([200, 404])(
    'finds no source in a reply of %i that repeats the value, in this run or the next',
    async (status) => {
      outside.on('POST /act', ({ body }) => ({ status, body: `${body.id} is owed 305.` }));
      const session = await newSession('off');
      const trace = await play(session, 'Go.', act('ORD-55120'), act(['ORD-55120', 305]));
      expect(sourcesOf(trace)).toEqual([null, null, firstResult(trace)]);
      expect(sourcesOf(await play(session, 'Again.', act('ORD-55120')))).toEqual([null]);
    },
  );

  it('counts only what the model had seen, though a call waited for approval', async () => {
    const both = callTools(toolCall('look_up'), toolCall('refund', { id: 'ORD-70412' }));
    const id = await user.submit(await newSession('declared'), model.on('Go.', both, say('Done.')));
    await until('the run to park', async () => (await user.statusOf(id)) === 'needs_approval');
    const { call_id, provenance } = (await user.get(`/runs/${id}/steps`)).at(-1).payload;
    expect(provenance).toEqual([{ path: '/id', value: 'ORD-70412', source: null }]);
    await user.request('post', `/runs/${id}/approvals/${call_id}`, { approved: true }).expect(204);
    expect(sourcesOf(await user.ended(id))).toEqual([null]);
  });
});
