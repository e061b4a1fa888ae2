import { afterEach, expect, test } from '@jest/globals';
import { answer, callChunk, chunk, DONE, finished, json, refuse, stream } from '../test/replies.js';
import { after, closeRigs, startRig } from '../test/rig.js';

afterEach(closeRigs);

const FIND = { name: 'find', description: 'Find.', parameters: { type: 'object', properties: {} } };
const PERSON = { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] };
const output = { schema: PERSON, isDue: false };
const responded = (usage?) =>
  json(200, { output: [{ type: 'message', content: [{ type: 'output_text', text: 'Hi.' }] }], usage });

test("an agent's settings win over each model's own, key by key, and go with a fallback too", async () => {
  const rig = await startRig({ FALLBACK_MODELS: 'second' }, () => ({
    first: { settings: { temperature: 1, topP: 0.5, reasoning: 'high', contextTokens: 9000 } },
    second: { settings: { maxOutputTokens: 50, contextTokens: 2000 } },
  }));
  rig.play(refuse(401), answer());
  const budgets: number[] = [];
  const request = (budget) => (
    budgets.push(budget),
    { messages: [{ role: 'user', content: 'Hi.' } as const], tools: [] }
  );
  await rig.ask({ settings: { temperature: 0, topP: undefined }, request });
  const sent = rig.requests.map(({ body }) => [body.temperature, body.top_p, body.max_tokens, body.reasoning_effort]);
  expect(sent).toEqual([
    [0, 0.5, undefined, 'high'],
    [0, undefined, 50, 'medium'],
  ]);
  expect(budgets).toEqual([9000, 2000]);
});

test('a refused setting is dropped from then on, but not where the model takes it', async () => {
  const rig = await startRig();
  const refusal = refuse(400, {
    message: "Unsupported value: 'temperature' with this reasoning_effort.",
    param: 'temperature',
  });
  rig.play({ choose: ({ body }) => (body.temperature && body.reasoning_effort !== 'none' ? refusal : answer()) });
  for (const reasoning of ['low', 'low', 'none'] as const) await rig.ask({ settings: { temperature: 0.2, reasoning } });
  expect(rig.requests.map(({ body }) => body.temperature)).toEqual([0.2, undefined, undefined, 0.2]);
  expect(rig.requests[1]!.body.reasoning_effort).toBe('low');
});

test('the cap on output goes by the name that the model takes', async () => {
  const rig = await startRig();
  rig.play(refuse(400, { message: "'max_tokens' is not supported. Use 'max_completion_tokens' instead." }), answer());
  for (const model of ['first', 'gpt-5-mini']) await rig.ask({ model, settings: { maxOutputTokens: 7 } });
  expect(rig.requests.map(({ body }) => [body.max_tokens, body.max_completion_tokens])).toEqual([
    [7, undefined],
    [undefined, 7],
    [undefined, 7],
  ]);
});

test('headers and extra fields go to that model alone, and a header is a secret', async () => {
  const first = { headers: { 'X-Team': 'the-teams-own-value' }, extraBody: { provider: { order: ['a'] } } };
  const rig = await startRig({ FALLBACK_MODELS: 'second' }, () => ({ first }));
  rig.play(refuse(403, { message: 'the-teams-own-value may not.' }), answer());
  await rig.ask();
  expect(rig.requests.map(({ headers, body }) => [headers['x-team'], body.provider])).toEqual([
    ['the-teams-own-value', { order: ['a'] }],
    [undefined, undefined],
  ]);
  expect(rig.failures[0]!.message).toBe('HTTP 403: [redacted] may not.');
});

test('the Responses API gets the settings, the schema and the cache key, and its cache writes are priced', async () => {
  const price = { input: 4, output: 10, cachedInput: 1, cacheWriteInput: 5 };
  const rig = await startRig({ OPENAI_API_STYLE: 'responses' }, () => ({
    first: { price },
    plain: { price: { input: 4, output: 10 } },
  }));
  rig.play(
    responded({
      input_tokens: 100,
      output_tokens: 1,
      input_tokens_details: { cached_tokens: 60, cache_write_tokens: 30 },
    }),
  );
  const reply = await rig.ask({ settings: { topP: 0.9, maxOutputTokens: 70 }, output, cacheKey: 'session' });
  expect(rig.requests[0]!.body).toMatchObject({
    top_p: 0.9,
    max_output_tokens: 70,
    prompt_cache_key: 'session',
    text: { format: { type: 'json_schema', strict: true, schema: { ...PERSON, additionalProperties: false } } },
  });
  expect([reply.usage.cacheWrite, reply.costUsd]).toEqual([30, (10 * 4 + 60 + 30 * 5 + 10) / 1e6]);
  expect((await rig.ask({ model: 'plain' })).costUsd).toBe((100 * 4 + 10) / 1e6);
});

test.each([
  ['gpt-5.6-luna', 'session', undefined],
  ['anthropic/claude-sonnet-4.6', undefined, { type: 'ephemeral' }],
  ['mistral-large', undefined, undefined],
])('%s is asked to cache in its own way', async (model, key, control) => {
  const rig = await startRig();
  rig.play(answer());
  await rig.ask({ model, cacheKey: 'session' });
  expect([rig.requests[0]!.body.prompt_cache_key, rig.requests[0]!.body.cache_control]).toEqual([key, control]);
});

test('a schema that is refused is no longer sent, and another still is', async () => {
  const rig = await startRig();
  const loose = { schema: { ...PERSON, required: [] }, isDue: false };
  rig.play(refuse(400, { message: "Invalid schema for response_format 'reply'." }), answer());
  for (const each of [loose, loose, output]) await rig.ask({ output: each });
  expect(rig.requests.map(({ body }) => body.response_format?.json_schema.strict)).toEqual([
    false,
    undefined,
    undefined,
    true,
  ]);
});

test('a server whose grammar would forbid calls gets the schema only once the reply is due', async () => {
  const rig = await startRig();
  const fromLlamaCpp = (frame) => stream({ ...frame, system_fingerprint: 'b9222-3c585b3' }, chunk({}, 'stop'), DONE);
  rig.play({
    choose: ({ body }) => fromLlamaCpp(body.response_format ? chunk({ content: '{}' }) : callChunk('find', '{}')),
  });
  expect(await rig.ask({ tools: [FIND], output })).toMatchObject({ content: '', calls: [{ name: 'find' }] });
  await rig.ask({ tools: [FIND], output });
  await rig.ask({ tools: [FIND], output: { ...output, isDue: true } });
  await rig.ask({ model: 'Qwen/Qwen3-32B', tools: [FIND], output });
  expect(rig.requests.map(({ body }) => 'response_format' in body)).toEqual([true, false, false, true, false]);
  expect(rig.failures).toEqual([]);
});

test('illegal names are aliased on the way out and restored on the way in, with values untouched', async () => {
  const rig = await startRig();
  const filter = { type: 'object', properties: { $top: { type: 'integer' } } };
  const properties = { 'page[size]': { type: 'integer' }, page_size_: { type: 'string' }, filter };
  const tools = [
    { name: '2fa', description: 'Check.', parameters: { type: 'object', properties, required: ['page[size]'] } },
  ];
  const written = '{"page_size__2": 12345678901234567890, "page_size_":"\\"_top\\":", "filter":{"_top":1}}';
  rig.play(finished(callChunk('_2fa', written)));
  const reply = await rig.ask({ tools });
  expect(rig.requests[0]!.body.tools[0].function).toMatchObject({
    name: '_2fa',
    parameters: { properties: { page_size__2: { description: 'page[size]' } }, required: ['page_size__2'] },
  });
  expect(reply.calls).toMatchObject([
    { name: '2fa', arguments: '{"page[size]": 12345678901234567890, "page_size_":"\\"_top\\":", "filter":{"$top":1}}' },
  ]);
  expect(rig.pieces).toMatchObject([{ name: '2fa' }]);
  await rig.ask({ tools, messages: after(reply) });
  expect(rig.requests[1]!.body.messages[1].tool_calls[0].function).toEqual({ name: '_2fa', arguments: written });
});

test.each([
  ['deepseek-r1:8b', false],
  ['gpt-oss:20b', false],
  ['models/gemini-2.5-flash', true],
  ['gpt-5-mini', true],
])('%s on loopback has a listed price: %s', async (model, isKnown) => {
  expect(await (await startRig()).prices.isKnown(model)).toBe(isKnown);
});

test('in the Responses style too, an open model is asked for its schema only once it has no call to make', async () => {
  const rig = await startRig({ OPENAI_API_STYLE: 'responses' });
  rig.play(responded());
  for (const isDue of [false, true])
    await rig.ask({ model: 'Qwen/Qwen3-32B', tools: [FIND], output: { ...output, isDue } });
  expect(rig.requests.map(({ body }) => 'text' in body)).toEqual([false, true]);
});

test.each([
  { message: 'Schema is too complex for compilation.' },
  { message: 'Provider returned error', metadata: { raw: '{"error":"response_format is not supported"}' } },
])('the refusal %j drops the schema', async (error) => {
  const rig = await startRig();
  rig.play(refuse(400, error), answer());
  await rig.ask({ output });
  expect(rig.requests.map(({ body }) => 'response_format' in body)).toEqual([true, false]);
});
