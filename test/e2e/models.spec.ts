import { beforeAll, describe, expect, it } from '@jest/globals';
import { textOf } from '../support/event-stream.js';
import { callTool, httpError, say, toolCall } from '../support/model/index.js';
import { CHAT_MODEL, MODEL_KEY, OFFLINE } from '../support/sandbox.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { user, model } = server;

const run = async (script, status = 'completed') => user.run(await user.newSession(['calculator']), script, status);
const effortOf = ({ body }) => body.reasoning_effort ?? body.reasoning?.effort;
const sum = (expression) => toolCall('calculator', { expression });

describe('a compatible server', () => {
  it('is spoken to in Chat Completions, with the key, medium effort and no sampling settings', async () => {
    const script = model.on('Hello.', say('Hello.'));
    await run(script);
    const { style, body, http } = script.requests[0]!;
    expect([style, http.headers.authorization]).toEqual(['chat', `Bearer ${MODEL_KEY}`]);
    expect(body).toMatchObject({ model: CHAT_MODEL, stream: true, reasoning_effort: 'medium' });
    expect(Object.keys(body).filter((key) => /temperature|top_p|max_/.test(key))).toEqual([]);
  });

  it('that refuses the reasoning effort is asked again without it, from then on', async () => {
    const script = model.on('Hello.', (request) =>
      effortOf(request)
        ? httpError(400, { message: "Unsupported parameter: 'reasoning_effort'.", param: 'reasoning_effort' })
        : say('Hello.'),
    );
    await run(script);
    await run(script);
    expect(script.requests.map(effortOf)).toEqual(['medium', undefined, undefined]);
  });
});

describe.each([
  { style: 'chat', streamed: true, name: 'gpt-4o-mini', effort: undefined },
  { style: 'chat', streamed: false, name: CHAT_MODEL, effort: 'high' },
  { style: 'responses', streamed: true, name: CHAT_MODEL, effort: 'high' },
  { style: 'responses', streamed: false, name: 'gpt-4o-mini', effort: undefined },
])('$name in the $style style, streamed: $streamed', ({ style, streamed, name, effort }) => {
  beforeAll(() =>
    server.restart({
      OPENAI_API_STYLE: style,
      STREAM_TOKENS: String(streamed),
      CHAT_MODEL: name,
      REASONING_EFFORT: 'high',
    }),
  );

  it('leaves the same steps and counts, with deltas only if streamed', async () => {
    const script = model.on(
      'Add up.',
      { content: 'Adding. ', calls: [sum('1 + 1'), sum('2 + 2')], usage: { input: 10, output: 9, reasoning: 4 } },
      say('Two and four.', { usage: { input: 20, output: 3 } }),
    );
    const trace = await run(script);
    expect(trace.types).toEqual([
      'llm_call',
      'tool_call',
      'tool_call',
      'tool_result',
      'tool_result',
      'llm_call',
      'final_answer',
    ]);
    expect(trace.run).toMatchObject({ final_answer: 'Two and four.', tokens_used: 42, reasoning_tokens: 4 });
    expect(textOf(await user.frames(trace.id))).toBe(streamed ? 'Adding. Two and four.' : '');

    const request = script.requests[1]!;
    expect(request.toolResults).toEqual(['2', '4']);
    expect([request.style, Boolean(request.body.stream), request.body.model, effortOf(request)]).toEqual([
      style,
      streamed,
      name,
      effort,
    ]);
  });

  it('never takes a reply that was cut short for the answer', async () => {
    const trace = await run(model.on('Go.', say('This is only the start of it.', { cutAfter: 2 }), say('The whole.')));
    expect(trace.types).toEqual(['llm_retry', 'llm_call', 'final_answer']);
    expect(trace.run.final_answer).toBe('The whole.');
    expect(textOf(await user.frames(trace.id))).toBe(streamed ? 'The whole.' : '');
  });

  it.each([
    ['is down', httpError(503), 'llm_unavailable', 3],
    ['refuses the key', httpError(401, { message: `Incorrect API key: ${MODEL_KEY}` }), 'llm_rejected', 1],
  ])('that %s fails the run, keeps its steps and leaves the session usable', async (_, failure, code, attempts) => {
    const script = model.on('Go.', { calls: [sum('1 + 1')] }, () => failure);
    const trace = await run(script, 'failed');
    expect([trace.run.error.code, script.requests.length - 1]).toEqual([code, attempts]);
    expect(trace.results).toMatchObject([{ result: '2' }]);
    expect(JSON.stringify(trace)).not.toContain(MODEL_KEY);
    await user.run(trace.run.session_id, model.on('Again.', say('Back.')));
  });

  it('that says nothing fails the run', async () => {
    expect(
      (
        await run(
          model.on('Go.', () => say('')),
          'failed',
        )
      ).run.error.code,
    ).toBe('empty_reply');
  });

  if (style === 'responses' && effort) {
    it('gets its encrypted reasoning back, which the provider does not store and the trace does not show', async () => {
      const script = model.on('Go.', callTool('calculator', { expression: '1' }, { reasoning: 'sealed' }), say('One.'));
      const trace = await run(script);
      const { body, tools } = script.requests[1]!;
      expect(body).toMatchObject({ store: false, include: ['reasoning.encrypted_content'] });
      expect(body.input.slice(-3)).toMatchObject([
        { encrypted_content: 'sealed' },
        { type: 'function_call' },
        { type: 'function_call_output' },
      ]);
      expect(tools.map(({ strict }) => typeof strict)).toEqual(['boolean', 'boolean']);
      expect(JSON.stringify(trace)).not.toContain('sealed');
    });
  }
});

describe('the offline model', () => {
  beforeAll(() => server.restart(OFFLINE));
  const ask = async (message, tools = ['calculator', 'get_current_datetime', 'remember_fact', 'search_memory']) => {
    const trace = await user.run(await user.newSession(tools), message);
    expect([...new Set(trace.payloads('llm_call').map(({ model }) => model))]).toEqual(['offline']);
    return trace;
  };

  it.each([
    ['What is 17 * 23?', '391'],
    ['What is (8 + 4) / 16?', '0.75'],
  ])('answers "%s" with the real calculator, and streams it', async (message, result) => {
    const trace = await ask(message);
    expect(trace.results).toMatchObject([{ name: 'calculator', result, error: null }]);
    expect(trace.run.final_answer).toContain(result);
    expect(textOf(await user.frames(trace.id))).toContain(trace.run.final_answer);
  });

  it('tells the time', async () => {
    const trace = await ask('What time is it?');
    expect(trace.results).toMatchObject([{ name: 'get_current_datetime', error: null }]);
    expect(trace.run.final_answer).toMatch(/\d\d:\d\d/);
  });

  it('remembers in one session and recalls in another', async () => {
    await ask('Remember that my bicycle is turquoise.');
    expect((await ask('What do you remember about my bicycle?')).run.final_answer).toContain('turquoise');
  });

  it('does no sum without the calculator', async () => {
    expect((await ask('What is 17 * 23?', [])).run.final_answer).not.toContain('391');
  });

  it('says how to configure a model when asked anything else', async () => {
    const trace = await ask('What is the capital of Peru?');
    expect(trace.run.final_answer).toContain('OPENAI_API_KEY');
    expect(trace.calls).toEqual([]);
  });
});
