import { describe, expect, it } from '@jest/globals';
import { Gate } from '../support/gate.js';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { CHAT_MODEL } from '../support/sandbox.js';
import { useServer } from '../support/use-server.js';

const server = useServer({ settings: { MAX_ITERATIONS: '4' } });
const { user, model, outside } = server;

const run = async (script, status = 'completed', fields = {}) =>
  user.run(await user.newSession(['calculator', 'web_search']), script, status, fields);
const search = (args) => toolCall('web_search', { query: 'tides', ...args });

describe('a run', () => {
  it('is accepted at once, and traces each reply, call and result up to the answer', async () => {
    model.on(
      'A dozen dozen?',
      callTool(
        'calculator',
        { expression: '12 * 12', thought: 'Multiply.' },
        { content: 'One moment.', usage: { input: 100, output: 50, reasoning: 20 } },
      ),
      ({ toolResults }) => say(`It is ${toolResults[0]}.`, { usage: { input: 200, output: 10, reasoning: 3 } }),
    );
    const session = await user.newSession(['calculator']);
    const accepted = await user.expect(202, 'post', `/sessions/${session}/run`, { message: 'A dozen dozen?' });
    expect(accepted).toEqual({ run_id: expect.any(String), status: 'queued', stream_url: expect.any(String) });

    const trace = await user.ended(accepted.run_id);
    const [{ call_id }, duration_ms] = [trace.calls[0], expect.any(Number)];
    expect(trace.types).toEqual(['llm_call', 'tool_call', 'tool_result', 'llm_call', 'final_answer']);
    expect(trace.steps.map(({ payload }) => payload)).toMatchObject([
      {
        iteration: 0,
        model: CHAT_MODEL,
        content: 'One moment.',
        tool_calls: ['calculator'],
        tokens_used: 150,
        reasoning_tokens: 20,
        duration_ms,
      },
      { call_id, name: 'calculator', thought: 'Multiply.', grounding: 'user' },
      { call_id, name: 'calculator', result: '144', error: null, duration_ms },
      { iteration: 1, content: 'It is 144.', tool_calls: [], tokens_used: 210, reasoning_tokens: 3 },
      { content: 'It is 144.' },
    ]);
    expect(trace.calls[0].arguments).toEqual({ expression: '12 * 12' });
    expect(trace.run).toMatchObject({ session_id: session, tokens_used: 360, reasoning_tokens: 23, output: null });
  });

  it("tells the model the session's prompt, the user's name, and the date", async () => {
    const named = await server.newUser({ username: 'Ottoline' });
    const script = model.on('Hello.', say('Ahoy.'));
    const trace = await named.run(
      await named.newSession([], { system_prompt: 'Costs are in $& and {braces}.' }),
      script,
    );
    const { system } = script.requests[0]!;
    expect(system).toContain('Costs are in $& and {braces}.');
    expect(system).toContain('Ottoline');
    expect(system).toContain(trace.run.created_at.slice(0, 4));
    expect(system).toMatch(/\d\d:\d\d/);
  });

  it("uses ids of its own for calls, since a provider's may repeat", async () => {
    const twin = (expression) => ({ ...toolCall('calculator', { expression }), id: 'same' });
    const script = model.on('Go.', callTools(twin('1 + 1'), twin('2 + 2')), callTools(twin('3 + 3')), say('Done.'));
    await run(script);
    expect(script.requests[2]!.toolResults).toEqual(['2', '4', '6']);
  });

  it.each([
    ["the server's limit", {}, 4],
    ['its own lower limit', { max_iterations: 2 }, 2],
    ["the server's limit, which it can't raise", { max_iterations: 9 }, 4],
  ])('fails with its steps kept at %s', async (_, fields, iterations) => {
    const script = model.on('Count.', ({ toolResults }) =>
      callTool('calculator', { expression: `${toolResults.length} + 1` }),
    );
    const trace = await run(script, 'failed', fields);
    expect(trace.run).toMatchObject({
      final_answer: null,
      error: { code: 'max_iterations', message: expect.any(String) },
    });
    expect([script.requests.length, trace.payloads('llm_call').length]).toEqual([iterations, iterations]);
  });

  it('completes if it answers in its last iteration', async () => {
    const script = model.on('Go.', callTool('calculator', { expression: '1' }), say('One.'));
    expect((await run(script, 'completed', { max_iterations: 2 })).run.final_answer).toBe('One.');
  });
});

describe('the tools offered', () => {
  it("are the session's and ask_user, each with thought first and required", async () => {
    const script = model.on('Hello.', say('Hello.'));
    await user.run(await user.newSession(['calculator']), script);
    const request = script.requests[0]!;
    const [calculator, askUser] = [request.schemaOf('calculator'), request.schemaOf('ask_user')];
    expect(request.tools.map(({ name }) => name).sort()).toEqual(['ask_user', 'calculator']);
    expect(Object.keys(calculator.properties)[0]).toBe('thought');
    expect(calculator.required.toSorted()).toEqual(['expression', 'grounding', 'thought']);
    expect(calculator.properties.grounding.enum).toEqual(['user', 'tool_result', 'composed', 'assumed']);
    expect(Object.keys(askUser.properties)).toEqual(['thought', 'question']);
  });

  it('have no grounding, and no call is refused for it, where grounding is off', async () => {
    outside.finds({ title: 'Tides', url: 'https://example.com/tides', text: 'High at noon.' });
    const script = model.on(
      'Go.',
      callTools(search({ grounding: undefined }), search({ grounding: 'assumed' })),
      say('Noon.'),
    );
    const trace = await user.run(await user.newSession(['web_search'], { grounding: 'off' }), script);
    expect(script.requests[0]!.schemaOf('web_search').properties).not.toHaveProperty('grounding');
    expect(trace.errors).toEqual([null, null]);
  });
});

describe('a bad call is refused, the model is told why, and the run goes on', () => {
  it.each([
    ['assumed arguments', search({ grounding: 'assumed' }), 'assumed', /assum|guess/i],
    ['no grounding', search({ grounding: undefined }), 'invalid_arguments', /grounding/],
    ['an unknown grounding', search({ grounding: 'hunch' }), 'invalid_arguments', /grounding/],
    ['a missing argument', search({ query: undefined }), 'invalid_arguments', /query/],
    ['an argument of the wrong type', search({ query: 7 }), 'invalid_arguments', /query/],
    ['arguments that are cut short', { name: 'web_search', arguments: '{"query": "ti' }, 'invalid_arguments', /JSON/],
    ['arguments that are a list', { name: 'web_search', arguments: '["tides"]' }, 'invalid_arguments', /object/],
    [
      'a number that would be rounded on its way',
      {
        name: 'web_search',
        arguments: '{"query": "9007199254740993 tides", "page": 1234567890123456789, "grounding": "user"}',
      },
      'invalid_arguments',
      /1234567890123456789 has too many digits/,
    ],
    ['a tool that does not exist', toolCall('teleport'), 'unknown_tool', /no such tool/],
    ['a tool named like a property of every object', toolCall('constructor'), 'unknown_tool', /no such tool/],
    ['a name that no provider accepts', toolCall('web search!'), 'unknown_tool', /no such tool/],
    ['a tool that is not enabled', toolCall('remember_fact', { fact: 'Tides turn.' }), 'unknown_tool', /no such tool/],
  ])('%s', async (_, call, error, reason) => {
    const script = model.on('Go.', callTools(call), say('I could not.'));
    const trace = await run(script);
    expect(trace.results).toMatchObject([{ error, result: expect.stringMatching(reason) }]);
    expect(script.requests[1]!.toolResults).toEqual([trace.results[0].result]);
    expect([outside.requests, await user.get('/memory')]).toEqual([[], []]);
  });

  it('unreadable arguments are kept as they were written', async () => {
    const trace = await run(model.on('Go.', callTools({ name: 'calculator', arguments: '2 + 2' }), say('Oops.')));
    expect(trace.calls).toMatchObject([{ arguments: null, raw_arguments: '2 + 2' }]);
  });

  it('its neighbours still run, even with no thought', async () => {
    const calls = callTools(
      search({ grounding: 'assumed' }),
      toolCall('calculator', { expression: '2 + 2', thought: undefined }),
    );
    expect((await run(model.on('Go.', calls, say('Four.')))).errors).toEqual(['assumed', null]);
  });

  it('an ask_user with no question is one too', async () => {
    model.otherwise = ({ toolResults }) => say(`I was told: ${toolResults[0]}`);
    const trace = await run(model.on('Go.', callTool('ask_user')));
    expect(trace.run.final_answer).toMatch(/^I was told: .*question/);
  });
});

describe('a question', () => {
  const whichCity = toolCall('ask_user', { question: 'Which city?' });

  it("ends the run with no tool_call, and the next message is that call's result", async () => {
    const session = await user.newSession();
    const asked = await user.run(session, model.on('Weather?', callTools(whichCity)), 'needs_input');
    expect(asked.types).toEqual(['llm_call', 'needs_input']);
    expect(asked.payloads('needs_input')).toEqual([{ question: 'Which city?' }]);

    const script = model.on('Lisbon', say('Sunny.'));
    await user.run(session, script);
    expect(script.requests[0]!.turns.at(-1)).toMatchObject({
      role: 'tool',
      content: expect.stringContaining('Lisbon'),
    });
    expect(await user.statusOf(asked.id)).toBe('needs_input');
  });

  it('waits for the other calls of its reply', async () => {
    const trace = await run(
      model.on('Go.', callTools(whichCity, toolCall('calculator', { expression: '2 + 2' }))),
      'needs_input',
    );
    expect(trace.types).toEqual(['llm_call', 'tool_call', 'tool_result', 'needs_input']);
    expect(trace.results[0].result).toBe('4');
  });

  it('is not answered by a message submitted before it', async () => {
    const [session, gate] = [await user.newSession(), new Gate()];
    await user.submit(session, model.on('Weather?', { calls: [whichCity], pause: { gate } }));
    await gate.reached();
    const script = model.on('Also, hello.', say('Hello.'));
    const early = await user.submit(session, script);
    gate.open();
    await user.ended(early);
    expect(script.requests[0]!.userMessages).toEqual(['Weather?', 'Also, hello.']);
    expect(script.requests[0]!.toolResults).toEqual([expect.not.stringContaining('Also, hello.')]);
  });

  it.each([
    ['I need a city. Which one?', 'needs_input'],
    ['What date should I book it for?', 'needs_input'],
    ['It is 21 degrees in Lisbon. Anything else?', 'completed'],
    ['The total is 40. Would you like a breakdown?', 'completed'],
    ['Why is the sky blue? Air scatters short wavelengths most.', 'completed'],
  ])('in the plain reply "%s" leaves the run %s', async (reply, status) => {
    const trace = await run(model.on('Go.', say(reply)), status);
    expect(Object.values(trace.steps.at(-1)!.payload)).toContain(reply);
  });
});
