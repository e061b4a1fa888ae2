import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { answer, callChunk, finished } from '../../llm/test/replies.js';
import { closeRigs, startRig } from '../../llm/test/rig.js';
import { Agent, journalInMemory } from '../src/index.js';

let rig;
beforeAll(async () => void (rig = await startRig()));
afterAll(closeRigs);

const { signal } = new AbortController();
const callOf = (name, args) => finished(callChunk(name, JSON.stringify(args), { index: 0, id: 'call_1' }));

function refundTool(fields = {}) {
  const paid: unknown[] = [];
  const run = async (args) => `Paid ${paid.push(args)}.`;
  const parameters = { type: 'object', properties: { order: { type: 'string' } } };
  return { paid, name: 'refund', description: 'Refunds.', parameters, findProblem: () => undefined, run, ...fields };
}

async function run({ tools = [] as object[], hooks = [] as object[], steps = [] as any[], spec = {}, input = {} }) {
  const brief = {
    input: { kind: 'turn', turn: 1, user_message: 'Refund order A-1.', began_at: new Date(0), ...input },
    spec: { prompt: null, model: null, maxIterations: 10, maxTokens: Infinity, ...spec },
    tools,
    hiddenTools: new Set(),
    user: { name: null },
    context: { userId: 'user', sessionId: 'session', runId: 'run' },
    contextTokens: 10_000,
    history: [],
    files: new Map(),
    session: { summary: null, cut_turn: 0 },
    replacedCalls: [],
    readDoubtfulRuns: async () => [],
    policy: {
      approverOf: () => 'staff',
      mayDefer: () => false,
      secondsFor: () => 5,
      redact: async (text) => text,
      asStored: (text) => text,
    },
  };
  await new Agent(rig.caller).run(brief as never, journalInMemory(signal, steps), hooks, signal);
  return steps;
}

const typesOf = (steps) => steps.map(({ step_type }) => step_type);
const WHOLE_RUN = ['llm_call', 'tool_call', 'tool_result', 'llm_call', 'final_answer'];

test('a turn asks the model, makes its call, and gives it the result', async () => {
  const tool = refundTool();
  rig.play(callOf('refund', { order: 'A-1' }), answer('Refunded.'));
  const steps = await run({ tools: [tool] });
  expect(typesOf(steps)).toEqual(WHOLE_RUN);
  expect(tool.paid).toEqual([{ order: 'A-1' }]);
  expect(rig.requests.at(-1).body.messages.at(-1)).toMatchObject({ role: 'tool', content: 'Paid 1.' });
  expect(steps.at(-1).payload.content).toBe('Refunded.');
});

test.each([
  [1, false, 1, undefined],
  [2, false, 0, 'unknown'],
  [2, true, 1, undefined],
  [3, false, 0, undefined],
  [4, false, 0, undefined],
])(
  'a run that is taken up after step %i (idempotent: %s) starts its tool %i times',
  async (count, idempotent, starts, outcome) => {
    rig.play(callOf('refund', { order: 'A-1' }), answer());
    const stored = (await run({ tools: [refundTool()] })).slice(0, count);
    const tool = refundTool({ idempotent });
    rig.play(answer());
    const steps = await run({ tools: [tool], steps: stored });
    expect(typesOf(steps)).toEqual(WHOLE_RUN);
    expect(tool.paid).toHaveLength(starts);
    expect(steps[2].payload.outcome === 'unknown').toBe(outcome === 'unknown');
  },
);

test.each([true, false])('a call that needs approval waits for its decision: %s', async (approved) => {
  const tool = refundTool({ approval: true });
  rig.play(callOf('refund', { order: 'A-1' }), answer());
  const steps = await run({ tools: [tool] });
  expect(typesOf(steps)).toEqual(['llm_call', 'needs_approval']);
  expect(await run({ tools: [tool], steps: [...steps] })).toEqual(steps);
  expect(tool.paid).toEqual([]);

  const payload = { call_id: steps[1].payload.call_id, approved, reason: null, decided_as: 'staff' };
  journalInMemory(signal, steps).record({ step_type: 'approval', payload } as never);
  await run({ tools: [tool], steps });
  expect(steps.at(-1).step_type).toBe('final_answer');
  expect(tool.paid).toHaveLength(approved ? 1 : 0);
});

test('a single call runs through the same planner, and asks no model', async () => {
  const tool = refundTool();
  const asked = rig.requests.length;
  const call = { id: 'call_1', name: 'refund', arguments: '{"order":"A-1"}' };
  const steps = await run({ tools: [tool], input: { kind: 'call', call } });
  expect(typesOf(steps)).toEqual(['tool_call', 'tool_result', 'final_answer']);
  expect(tool.paid).toEqual([{ order: 'A-1' }]);
  expect(rig.requests).toHaveLength(asked);
});

test('the first hook that refuses a call gives its result, and without such hooks the call runs', async () => {
  const refusing = (result) => ({ call: () => ({ error: 'refused', outcome: 'none', result }) });
  const tool = refundTool();
  rig.play(callOf('refund', { order: 'A-1' }), answer());
  const steps = await run({
    tools: [tool],
    hooks: [{ call: () => undefined }, refusing('First.'), refusing('Second.')],
  });
  expect(steps[2].payload).toMatchObject({ error: 'refused', result: 'First.' });
  expect(tool.paid).toEqual([]);

  rig.play(callOf('refund', { order: 'A-1' }), answer());
  await run({ tools: [tool], hooks: [{ call: () => undefined }] });
  expect(tool.paid).toHaveLength(1);
});

test("a hook's verdict on a reply is stored, and stands when the run is taken up without the hook", async () => {
  const strict = {
    holdsText: true,
    reply: async ({ content }) => (content === 'Rude.' ? { objection: 'it is rude' } : {}),
  };
  rig.play(answer('Rude.'), answer('Polite.'));
  const steps = await run({ hooks: [strict] });
  expect(steps[0].payload).toMatchObject({ content: '', withheld: 'Rude.' });
  expect(steps.at(-1).payload.content).toBe('Polite.');

  rig.play(answer('Polite again.'));
  expect((await run({ steps: steps.slice(0, 1) })).at(-1).payload.content).toBe('Polite again.');
  expect(rig.requests.at(-1).body.messages.at(-1).content).toContain('it is rude');
});

test('hooks prepare a run and shape its ending, in the order of their list', async () => {
  const signing = (name) => ({
    ending: ({ step_type, payload }) => ({ step_type, payload: { content: `${payload.content} ${name}` } }),
  });
  const recalling = { prepare: () => ({ memories: [{ id: 'm1', content: 'They like tea.' }] }) };
  rig.play(answer('Done.'));
  const steps = await run({ hooks: [recalling, signing('A'), signing('B')] });
  expect(JSON.stringify(rig.requests.at(-1).body.messages)).toContain('They like tea.');
  expect(steps.at(-1).payload.content).toBe('Done. A B');
});

test.each([
  ['max_iterations', { maxIterations: 3 }, 3],
  ['loop_detected', {}, 5],
])('a model that never answers ends with %s', async (code, spec, replies) => {
  rig.play(callOf('refund', { order: 'A-1' }));
  const steps = await run({ tools: [refundTool({ run: async () => 'The same.' })], spec });
  expect(steps.at(-1)).toMatchObject({ step_type: 'run_failed', payload: { code } });
  expect(typesOf(steps).filter((type) => type === 'llm_call')).toHaveLength(replies);
});
