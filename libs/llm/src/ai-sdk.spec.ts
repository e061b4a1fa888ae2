import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { afterEach, expect, test } from '@jest/globals';
import { answer, callChunk, chunk, DONE, json, refuse, stream } from '../test/replies.js';
import { after, closeRigs, HELLO, startRig } from '../test/rig.js';

afterEach(closeRigs);

const OWN_KEY = 'a-key-that-only-the-provider-holds';
const FIND = {
  name: 'find',
  description: 'Find.',
  parameters: { type: 'object', properties: { id: { type: 'string' } } },
};
const openai = (url) => createOpenAI({ baseURL: `${url}/sdk`, apiKey: OWN_KEY });
const start = (entry, env = {}) => startRig({ CHAT_MODEL: 'mine', ...env }, (url) => ({ mine: entry(url) }));

test("OpenAI's chat model streams a call, with its settings, headers, usage and listed price", async () => {
  const settings = { temperature: 0.3, maxOutputTokens: 99, providerOptions: { openai: { user: 'shop' } } };
  const rig = await start((url) => ({
    model: openai(url).chat('gpt-4o-mini'),
    settings,
    headers: { 'X-Team': 'shop' },
  }));
  const usage = { prompt_tokens: 1000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 400 } };
  const parts = [
    callChunk('find', '{"id"', { index: 0, id: 'x', type: 'function' }),
    callChunk(undefined, ':"A"}', { index: 0 }),
  ];
  rig.play(stream(...parts, chunk({}, 'tool_calls'), { choices: [], usage }, DONE));
  const reply = await rig.ask({ tools: [FIND], settings: { temperature: 0 }, cacheKey: 'session' });

  expect(reply).toMatchObject({ model: 'gpt-4o-mini', calls: [{ name: 'find', arguments: '{"id":"A"}' }] });
  expect(reply.costUsd).toBeCloseTo((600 * 0.15 + 400 * 0.075 + 100 * 0.6) / 1e6, 9);
  expect(rig.pieces.map(({ delta }) => delta).join('')).toBe('{"id":"A"}');
  const { headers, body } = rig.requests[0]!;
  expect(headers).toMatchObject({ authorization: `Bearer ${OWN_KEY}`, 'x-team': 'shop' });
  expect(body).toMatchObject({ temperature: 0, max_tokens: 99, user: 'shop', prompt_cache_key: 'session' });
});

test("OpenAI's Responses model stores nothing, and gets its sealed reasoning back", async () => {
  const rig = await start((url) => ({ model: openai(url).responses('gpt-5-mini') }), { STREAM_TOKENS: 'false' });
  const output = [
    { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'sealed' },
    { type: 'function_call', id: 'fc_1', call_id: 'theirs', name: 'find', arguments: '{}' },
  ];
  rig.play(
    json(200, { id: 'r', created_at: 1, model: 'gpt-5-mini', output, usage: { input_tokens: 5, output_tokens: 5 } }),
  );
  const reply = await rig.ask({ tools: [FIND] });
  await rig.ask({ messages: after(reply), tools: [FIND] });
  const call_id = reply.calls[0]!.id;
  expect(rig.requests[1]!.body).toMatchObject({
    store: false,
    reasoning: { effort: 'medium' },
    tools: [{ strict: false }],
    input: [
      { role: 'user' },
      { encrypted_content: 'sealed' },
      { type: 'function_call', call_id },
      { call_id, output: 'ok' },
    ],
  });
});

test("Google's model gets each call's signature back, and the results of one reply together", async () => {
  const rig = await start((url) => ({
    model: createGoogleGenerativeAI({ baseURL: url, apiKey: OWN_KEY })('gemini-3-flash'),
  }));
  const parts = [
    { functionCall: { name: 'find', args: { id: 'A' } }, thoughtSignature: 'signed' },
    { functionCall: { name: 'find', args: { id: 'B' } } },
  ];
  rig.play(stream({ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] }));
  const reply = await rig.ask({ tools: [FIND] });
  expect(reply.calls.map((call) => call.arguments)).toEqual(['{"id":"A"}', '{"id":"B"}']);
  await rig.ask({ messages: after(reply), tools: [FIND] });
  const results = [{ functionResponse: { name: 'find' } }, { functionResponse: { name: 'find' } }];
  expect(rig.requests[1]!.body.contents).toMatchObject([{ role: 'user' }, { parts }, { parts: results }]);
});

test('failures are retried and fall back as any do, and a key that we never saw is not quoted', async () => {
  const rig = await start((url) => ({ model: openai(url).chat('gpt-4o-mini') }), { FALLBACK_MODELS: 'second' });
  rig.play(refuse(503), stream(chunk({ content: 'Half' })), refuse(401, { message: `Bad key ${OWN_KEY}.` }), answer());
  expect((await rig.ask()).model).toBe('second');
  expect(rig.failures.map(({ code }) => code)).toEqual(['server_error', expect.any(String), 'unauthorized']);
  expect(JSON.stringify(rig.failures)).not.toContain(OWN_KEY);
});

function ofVersion4(doStream) {
  return { specificationVersion: 'v4', provider: 'house', modelId: 'house-1', doStream, doGenerate: doStream };
}

test('version 4 gets its files wrapped and the effort, and its new parts are ignored', async () => {
  const seen: any[] = [];
  const usage = { inputTokens: { total: 7 }, outputTokens: { total: 3 } };
  const parts = [
    { type: 'ping' },
    { type: 'text-delta', id: '1', delta: 'A cat.' },
    { type: 'finish', finishReason: { unified: 'stop' }, usage },
  ];
  const model = ofVersion4(async (options) => (seen.push(options), { stream: (ReadableStream as any).from(parts) }));
  const rig = await start(() => ({ model, price: { input: 1, output: 2 } }));
  const reply = await rig.ask({ messages: [{ ...HELLO, images: ['data:image/png;base64,AAAA'] } as any] });
  expect(reply).toMatchObject({ content: 'A cat.', costUsd: 13 / 1e6 });
  expect(seen[0].reasoning).toBe('medium');
  expect(seen[0].prompt[0].content[1]).toEqual({
    type: 'file',
    mediaType: 'image/png',
    data: { type: 'data', data: 'AAAA' },
  });
});

test.each([
  ['before its stream', () => new Promise(() => {})],
  ['in its stream', async () => ({ stream: new ReadableStream() })],
])('a model that hangs %s, and ignores its signal, still times out', async (_, doStream) => {
  const rig = await start(() => ({ model: ofVersion4(doStream) }), { LLM_IDLE_TIMEOUT: '0.05' });
  await expect(rig.ask()).rejects.toMatchObject({ code: 'llm_timeout' });
});

test.each([
  [{ model: { ...ofVersion4(() => {}), specificationVersion: 'v2' } }, /models\.mine\.model: .*v3 or v4/],
  [{ model: ofVersion4(() => {}), apiKey: 'k' }, /models\.mine\.apiKey: .*its own provider/],
  [{ extraBody: { stream: false } }, /models\.mine\.extraBody\.stream: .*can't set/],
  [{ settings: { temprature: 1 } }, /models\.mine\.settings\.temprature/],
])('a model that is set up wrongly stops the start (%#)', async (entry, message) => {
  await expect(start(() => entry)).rejects.toThrow(message);
});
