import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { askForSources } from '../../libs/agent/src/requests/corrections.js';
import { textOf } from '../support/event-stream.js';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer({ settings: { EMBEDDING_MODEL: 'none', MEMORY_EXTRACTION: 'false' } });
const { model, outside, user, sandbox } = server;

beforeAll(() => {
  const parameters = { type: 'object', properties: { id: {}, plan: { enum: ['plan-500'] } } };
  const tool = (name) => ({ description: name, url: `${outside.url}/${name}`, parameters });
  sandbox.writeConfigFile({
    httpTools: {
      look_up: { ...tool('look_up'), idempotent: true },
      act: tool('act'),
      refund: { ...tool('act'), approval: true },
      send: { ...tool('act'), sources: { '/id': ['user', 'look_up', 'order'] } },
      order: { ...tool('look_up'), approval: true, background: true },
    },
    clientTools: { pick: { description: 'pick' } },
    agents: {
      strict: { answers: 'verified', public: true, tools: ['look_up'] },
      lead: { prompt: 'The desk is D-300.', tools: ['act', 'send', 'pick', 'order'], agents: ['clerk'] },
      clerk: { grounding: 'verified', tools: ['look_up', 'act', 'send'] },
    },
  });
  return server.restart();
}, 120_000);
beforeEach(() => {
  outside.on('POST /look_up', () => ({ body: { order: 'ORD-70412', total: '1,250.00' } }));
  outside.on('POST /act', ({ body }) => ({ body: `Done with ${body.id}.` }));
});

const newSession = (grounding, fields = {}) =>
  user.newSession(['look_up', 'act', 'refund', 'send', 'calculator'], { grounding, ...fields });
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

describe('an answer', () => {
  it('has a receipt for each value, from this run and earlier ones', async () => {
    const session = await newSession('off');
    const first = await play(session, 'I am C881.', callTool('look_up'));
    const trace = await user.run(session, model.on('And?', say('C881 paid $1,250 for order 70412, less 35.')));
    expect(trace.steps.at(-1)!.payload.provenance).toEqual([
      { value: 'C881', start: 0, end: 4, source: { kind: 'user', run_id: first.id } },
      { value: '1,250', start: 11, end: 16, source: { ...firstResult(first), text: '1,250.00' } },
      { value: '70412', start: 27, end: 32, source: { ...firstResult(first), text: 'ORD-70412' } },
      { value: '35', start: 39, end: 41, source: null },
    ]);
  });
});

describe('a verified agent', () => {
  const [wrong, right] = [say('It is ORD-70421.'), say('It is ORD-70412.')];
  const correction = askForSources('ORD-70421');

  it('is told what has no source, and only text that passed reaches its customer', async () => {
    const customer = await server.newEndUser();
    const asking = callTool('ask_user', { question: 'Is it ORD-70421?' });
    const script = model.on(correction, asking, callTool('look_up', {}, { content: 'Maybe ORD-70421.' }), right);
    const id = await customer.submit(await customer.newSessionWith('strict'), model.on('Which?', wrong));
    const trace = await user.ended(id);
    expect(trace.payloads('llm_call')[0]).toMatchObject({ withheld: 'It is ORD-70421.', unsourced: ['ORD-70421'] });
    expect(JSON.stringify(script.requests[1]!.body).match(/result holds ORD-70421/g)).toHaveLength(2);
    const frames = await customer.frames(id);
    expect(textOf(frames)).toBe('It is ORD-70412.');
    expect(JSON.stringify([frames, await customer.get(`/runs/${id}/steps`)])).not.toMatch(/70421|provenance/);
  });

  it('fails at the third reply without a source', async () => {
    const script = model.on(correction, wrong, wrong);
    const { run } = await user.run(await user.newSessionWith('strict'), model.on('Which?', wrong), 'failed');
    expect([run.error.code, run.final_answer, script.requests.length]).toEqual(['ungrounded_answer', null, 2]);
  });
});

describe('a source rule', () => {
  const send = (id) => callTool('send', { id });

  it('takes a value only from the sources that it names, in any mode', async () => {
    outside.on('POST /act', () => ({ body: 'Write to eve@example.com.' }));
    const replies = [act('page'), callTool('look_up'), ...['eve@example.com', 'ORD-70412', 'Bergen', 'Berg'].map(send)];
    const trace = await play(await newSession('off'), 'To Bergen.', ...replies);
    expect(trace.errors).toEqual([null, null, 'untrusted_source', null, null, 'untrusted_source']);
  });

  it("takes a client tool's result as the user's word", async () => {
    const script = model.on('Go.', callTool('pick'), send('ana@example.com'), say('Done.'));
    const id = await user.submit(await user.newSessionWith('lead'), script);
    await until('the run to wait', async () => (await user.statusOf(id)) === 'waiting');
    const { call_id } = (await user.get(`/runs/${id}/steps`)).at(-1).payload;
    await user.expect(204, 'post', `/runs/${id}/results/${call_id}`, { result: 'ana@example.com' });
    const trace = await user.ended(id);
    expect([trace.errors, sourcesOf(trace)]).toEqual([[null, null], [{ ...firstResult(trace), kind: 'user' }]]);
  });

  it("takes a background call's outcome as that tool's result, less what the call held", async () => {
    outside.on('POST /look_up', ({ body }) => ({ body: `${body.id} is now ORD-70412.` }));
    const session = await user.newSessionWith('lead');
    const first = await play(session, 'Order it.', callTool('order', { id: 'X-555' }));
    const { run_id, call_id } = first.results[0];
    model.on('Your call of order with {"id":"X-555"} has ended. Its result:\nX-555 is now ORD-70412.', say('Told.'));
    await user.parked(run_id);
    await user.expect(204, 'post', `/runs/${run_id}/approvals/${call_id}`, { approved: true });
    const background = await user.ended(run_id);
    await until('the outcome to be told', async () => (await user.get(`/sessions/${session}/runs`)).length === 2);
    const trace = await play(session, 'Send it.', send('ORD-70412'), send('X-555'), act(run_id));
    expect(trace.errors).toEqual([null, 'untrusted_source', null]);
    expect(sourcesOf(trace)).toEqual([firstResult(background), null, null]);
  });
});

describe('a child', () => {
  it("has its parent's sources, and neither the request nor the answer launders a value", async () => {
    const session = await user.newSessionWith('lead');
    await play(session, 'I am C881.');
    const message = 'Check C881 and C999.';
    const report = say('C881 has ORD-70412, C999 and C777.');
    model.on(
      message,
      act(['C881', 'D-300']),
      act('C999'),
      callTool('send', { id: 'Check' }),
      callTool('look_up'),
      report,
    );
    const parent = await user.run(session, model.on('Go on.', callTool('agent__clerk', { message }), report));
    const child = await user.ended(parent.results[0].run_id);
    expect(child.errors).toEqual([null, 'ungrounded', 'untrusted_source', null]);
    const kinds = parent.steps.at(-1)!.payload.provenance.map(({ source }) => source?.kind);
    expect(kinds).toEqual(['user', 'tool_result', undefined, undefined]);
  });
});

describe('a call that may have acted', () => {
  it.each([
    ['act', 502, ['failed', 'repeated', 'failed']],
    ['act', 402, ['failed', 'failed', 'failed']],
    ['look_up', 502, ['failed', 'failed', 'failed']],
  ])('is not made again in its run: %s after %i gives %j', async (name, status, errors) => {
    outside.on(`POST /${name}`, () => ({ status, body: 'No.' }));
    const session = await newSession('off');
    const calls = [{ a: 1, b: 2 }, { b: 2, a: 1 }, { a: 2 }].map((id) => callTool(name, { id }));
    expect((await play(session, 'Go.', ...calls)).errors).toEqual(errors);
    expect((await play(session, 'Again.', calls[0])).errors).toEqual(['failed']);
  });
});
