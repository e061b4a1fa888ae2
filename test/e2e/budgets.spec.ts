import { describe, expect, jest, test } from '@jest/globals';
import { SchemaChecker } from '#tools';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { model, outside, user } = server;
const newSession = () => user.newSession(['calculator', 'web_search']);

describe('max_tokens', () => {
  const counting = () =>
    model.on('Count.', ({ toolResults }) => callTool('calculator', { expression: `${toolResults.length} + 1` }));

  test('stops the run before the next model call, with every call answered', async () => {
    const { run } = await user.run(await newSession(), counting(), 'failed', { max_tokens: 250 });
    expect([run.error.code, run.tokens_used]).toEqual(['max_tokens', 300]);
  });

  test('keeps an answer that has already been paid for', async () => {
    await user.run(await newSession(), model.on('Hi.', say('Hello.')), 'completed', { max_tokens: 1 });
  });

  test('holds when the provider reports no usage', async () => {
    const usage = { input: 0, output: 0 };
    const script = model.on('Count.', ({ toolResults }) =>
      callTool('calculator', { expression: `${toolResults.length} + 1` }, { usage }),
    );
    const { run } = await user.run(await newSession(), script, 'failed', { max_tokens: 2000 });
    expect(run.error.code).toBe('max_tokens');
  });
});

describe('loop_detected', () => {
  test('ends five like iterations, whatever their thoughts and the order of their calls', async () => {
    const script = model.on('Circle.', ({ turns, toolResults }) => {
      const calls = ['1 + 1', '2 + 2'].map((expression) =>
        toolCall('calculator', { expression, thought: `Try ${turns.length}.` }),
      );
      return callTools(...(toolResults.length % 4 ? calls : calls.reverse()));
    });
    const { run } = await user.run(await newSession(), script, 'failed');
    expect([run.error.code, script.requests.length]).toEqual(['loop_detected', 5]);
  });

  test('leaves alone a call that is repeated while its result changes', async () => {
    outside.on('POST /search', () => ({
      body: { results: [{ url: 'https://example.com', content: `Poll ${outside.requests.length}` }] },
    }));
    const script = model.on('Poll.', ({ toolResults }) =>
      toolResults.length < 7 ? callTool('web_search', { query: 'status' }) : say('Ready.'),
    );
    await user.run(await newSession(), script);
  });
});

describe('output_schema', () => {
  const output_schema = {
    type: 'object',
    properties: { city: { $ref: '#/$defs/name' } },
    required: ['city'],
    additionalProperties: false,
    $defs: { name: { type: 'string' } },
  };

  test('sends a reply back with the reason, and then gives the value', async () => {
    const session = await newSession();
    const script = model.on('Where?', say('Lima.'), say('{"city": 7}'), say('```json\n{"city": "Which?"}\n```'));
    model.otherwise = (request) => script.next(request)!;
    const trace = await user.run(session, script, 'completed', { output_schema });
    expect(trace.run.output).toEqual({ city: 'Which?' });
    expect(trace.steps.at(-1)!.payload.output).toEqual({ city: 'Which?' });
    expect(script.requests[0]!.context).toContain(JSON.stringify(output_schema));
    expect(script.requests[2]!.userMessages.slice(1)).toEqual([
      expect.stringMatching(/not JSON/),
      expect.stringMatching(/city must be string/),
    ]);
    expect((await user.run(session, model.on('Thanks.', say('Welcome.')))).run.output).toBeNull();
  });

  test('a number too large to store is sent back, not given as null', async () => {
    model.otherwise = ({ prompt }) => say(prompt.includes('must be number') ? '7' : '1e999');
    const trace = await user.run(await newSession(), 'Go.', 'completed', { output_schema: { type: 'number' } });
    expect(trace.run.output).toBe(7);
  });

  test('a whole number that would be rounded is sent back', async () => {
    model.otherwise = ({ prompt }) => say(prompt.includes('digits') ? '["9007199254740993"]' : '[9007199254740993]');
    const trace = await user.run(await newSession(), 'Go.', 'completed', { output_schema: { type: 'array' } });
    expect(trace.run.output).toEqual(['9007199254740993']);
  });

  test('fails the run at the third bad reply, and leaves the session usable', async () => {
    const session = await newSession();
    model.otherwise = () => say('{"town": "Lima"}');
    const trace = await user.run(session, 'Where?', 'failed', { output_schema });
    expect([trace.run.error.code, trace.payloads('llm_call').length]).toEqual(['invalid_output', 3]);
    await user.run(session, model.on('Hi.', say('Hello.')));
  });

  test.each([
    [{ type: 'boolean' }, 'false', false],
    [{ $schema: 'http://json-schema.org/draft-07/schema#', type: 'array', items: [{ type: 'number' }] }, '[0]', [0]],
    [
      { type: 'object', properties: { constructor: { type: 'string' } }, required: ['constructor'] },
      '{"constructor":"x"}',
      { constructor: 'x' },
    ],
  ])('%j takes %s', async (schema, reply, output) => {
    expect(
      (await user.run(await newSession(), model.on('Go.', say(reply)), 'completed', { output_schema: schema })).run
        .output,
    ).toEqual(output);
  });

  test.each([
    ['invalid', { type: 'teapot' }, /type/],
    ['not an object', [], /object/],
    ['too large', { description: 'x'.repeat(40_000) }, /32000 bytes/],
    ['outside itself', { $ref: 'http://127.0.0.1:1/schema.json' }, /outside/],
    ['circular', { $ref: '#' }, /circle/],
    ['a bad pattern', { type: 'string', pattern: '(' }, /regular expression/],
  ])('a schema that is %s is a 422', async (_, schema, cause) => {
    const { error } = await user.expect(422, 'post', `/sessions/${await newSession()}/run`, {
      message: 'Go.',
      output_schema: schema,
    });
    expect(error.details).toEqual([{ field: 'output_schema', message: expect.stringMatching(cause) }]);
  });

  test('a pattern that would take for ever is given up on, and the next reply is checked as usual', async () => {
    const script = model.on('Go.', say(`"${'a'.repeat(60)}!"`));
    model.otherwise = ({ prompt }) => say(prompt.includes('takes over') ? '"aaa"' : 'The reason was not given.');
    const trace = await user.run(await newSession(), script, 'completed', {
      output_schema: { type: 'string', pattern: '^(a+)+$' },
    });
    expect(trace.run.output).toBe('aaa');
  });

  test("one user's endless checks hold up nobody else's, and are dropped with their runs", async () => {
    const checks = jest.spyOn(server.get(SchemaChecker), 'findProblem');
    model.otherwise = ({ prompt }) => say(prompt === 'Quick.' ? '7' : `"${'a'.repeat(60)}!"`);
    const endless = { output_schema: { type: 'string', pattern: '^(\\w+\\s?)*$' } };
    const [other, sessions] = [await server.newUser(), await Promise.all(Array.from({ length: 16 }, newSession))];
    const runs = await Promise.all(sessions.map((session) => user.submit(session, 'Slow.', endless)));
    await until('every check to be asked for', () => checks.mock.calls.length >= runs.length);
    const outcomes = Promise.allSettled(checks.mock.results.map(({ value }) => value));
    checks.mockRestore();

    await other.run(await other.newSession(), 'Quick.', 'completed', { output_schema: { type: 'number' } });
    await Promise.all(runs.map((id) => user.expect(204, 'delete', `/runs/${id}`)));
    const dropped = (await outcomes).filter(({ status }) => status === 'rejected');
    expect(dropped.length).toBeGreaterThan(runs.length / 2);
  });
});
