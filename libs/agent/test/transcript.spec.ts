import { afterAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { closeOpenCalls } from '#runs';
import { messageTokens, roundOf } from '../src/requests/exchange.js';
import { Trace } from '../src/programs/trace.js';
import { Transcript } from '../src/requests/transcript.js';
import { closeRigs, startRig } from '../../llm/test/rig.js';
import { ModelServer, say } from '../../../test/support/model/index.js';

const model = new ModelServer();
afterAll(async () => {
  await closeRigs();
  await model.stop();
});

const text = fc.oneof(
  fc.constantFrom(' ', 'ok', '😀'),
  fc
    .tuple(fc.constantFrom('word ', '字', '😀'), fc.integer({ min: 1, max: 3000 }))
    .map(([unit, count]) => unit.repeat(count)),
);
const call = fc.record({
  name: fc.constantFrom('calculator', 'ask_user', 'multi_tool_use.parallel', '', 'x'.repeat(90)),
  arguments: fc.oneof(
    fc.constantFrom('', '{"a":', '[1]', 'null', '{"question":"Which?"}'),
    text.map((value) => JSON.stringify({ value })),
  ),
  result: text,
});
const iteration = fc.record({
  content: fc.oneof(fc.constant(''), text),
  calls: fc.array(call, { minLength: 1, maxLength: 3 }),
});
const run = fc.record({
  message: text,
  iterations: fc.array(iteration, { maxLength: 6 }),
  ending: fc.constantFrom('final_answer', 'needs_input', 'run_failed', 'run_cancelled'),
  cutAt: fc.nat(30),
  isPrompt: fc.boolean(),
});

let nextId = 0;

/** The steps of a run's iterations, each call with its result. */
function stepsOf(iterations) {
  return iterations.flatMap(({ content, calls }) => {
    const made = calls.map((call) => ({ ...call, id: `c${String(nextId++).padStart(8, '0')}` }));
    return [
      {
        step_type: 'llm_call',
        payload: { content },
        detail: { calls: made.map(({ id, name, arguments: args }) => ({ id, name, arguments: args })) },
      },
      ...made.map(({ id, name }) => ({
        step_type: 'tool_call',
        payload: { call_id: id, name },
        occurred_at: '2026-01-01',
      })),
      ...made.toReversed().map(({ id, result }) => ({ step_type: 'tool_result', payload: { call_id: id, result } })),
    ];
  });
}

function endedSteps({ iterations, ending, cutAt }) {
  const steps = stepsOf(iterations);
  if (ending === 'final_answer')
    steps.push({ step_type: 'llm_call', payload: { content: 'Done.' }, detail: { calls: [] } });
  else if (ending === 'needs_input') {
    const calls = [
      { id: `q${String(nextId++).padStart(8, '0')}`, name: 'ask_user', arguments: '{"question":"Which?"}' },
    ];
    steps.push({ step_type: 'llm_call', payload: { content: '' }, detail: { calls } });
  } else {
    steps.splice(cutAt);
    steps.push(...closeOpenCalls(steps, 'cancelled'));
  }
  return [...steps, { step_type: ending, payload: { question: 'Which?', content: 'Done.' } }];
}

function transcriptOf(earlier, current, steps, budget) {
  const opening = ({ message, isPrompt }, index) => ({
    turn: index + 1,
    user_message: message,
    is_answer: isPrompt && earlier[index - 1]?.ending === 'needs_input',
    began_at: new Date(0),
  });
  const brief = {
    history: earlier.map((turn, index) => ({ ...opening(turn, index), steps: endedSteps(turn) })),
    spec: { prompt: 'Be helpful.' },
    user: {},
    session: { summary: null, cut_turn: 0 },
    memories: [],
    earlierMemories: [],
    contextTokens: budget,
    cut: async () => 'What went before.',
  };
  return new Transcript(brief as never, new Trace(steps), () => [], {
    ...opening({ ...current, message: `LATEST ${current.message}` }, earlier.length),
    memoryIds: [],
    notes: ['Nothing was undone.'],
  });
}

const tokensIn = ({ messages }) => roundOf(messages).tokens;

test.each(['chat', 'responses'])(
  'any journal, trimmed to any budget, gives a request that a strict provider accepts: %s',
  async (style) => {
    if (style === 'chat') await model.start();
    model.otherwise = () => say('Accepted.');
    const { caller } = await startRig({ OPENAI_BASE_URL: model.baseUrl, OPENAI_API_STYLE: style });
    const property = fc.asyncProperty(
      fc.array(run, { maxLength: 5 }),
      run,
      fc.integer({ min: 1000, max: 40_000 }),
      fc.nat(3),
      async (earlier, current, budget, overflows) => {
        const transcript = transcriptOf(earlier, current, stepsOf(current.iterations), budget);
        let request = await transcript.request(budget);
        expect(tokensIn(request)).toBeLessThanOrEqual(budget);
        for (let count = 0; count < overflows && transcript.shrink(); count++) {
          expect(tokensIn(await transcript.request(budget))).toBeLessThan(
            tokensIn(request) + messageTokens('x'.repeat(120)),
          );
          request = await transcript.request(budget);
        }
        expect(request.messages.some(({ content }) => content.includes('LATEST'))).toBe(true);
        await caller.reply({ request: () => request, signal: new AbortController().signal });
        expect(model.problems).toEqual([]);
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 150 });
  },
);

test('within the budget, each request extends the one before it', async () => {
  const property = fc.asyncProperty(fc.array(run, { maxLength: 3 }), run, async (earlier, current) => {
    const steps = [];
    const transcript = transcriptOf(earlier, current, steps, 10_000_000);
    let before = (await transcript.request(10_000_000)).messages;
    for (const iteration of current.iterations) {
      steps.push(...stepsOf([iteration]));
      const { messages } = await transcript.request(10_000_000);
      expect(messages.slice(0, before.length)).toEqual(before);
      expect(messages).toHaveLength(before.length + 1 + iteration.calls.length);
      before = messages;
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 50 });
});

test('shrinking comes to an end', async () => {
  const property = fc.asyncProperty(fc.array(run, { maxLength: 3 }), run, async (earlier, current) => {
    const transcript = transcriptOf(earlier, current, stepsOf(current.iterations), 100_000);
    await transcript.request(100_000);
    let shrinks = 0;
    while (transcript.shrink() && shrinks < 100) {
      shrinks += 1;
      await transcript.request(100_000);
    }
    expect(shrinks).toBeLessThan(25);
  });
  await fc.assert(property, { seed: 4, numRuns: 50 });
});
