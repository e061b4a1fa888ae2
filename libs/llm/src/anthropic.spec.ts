import { afterEach, expect, test } from '@jest/globals';
import { claude, claudeError, opening, text, thinking, toolUse } from '../test/claude.js';
import { answer, begin, json, stream } from '../test/replies.js';
import { after, closeRigs, HELLO, KEY, startRig } from '../test/rig.js';
import { ModelDirectory } from './model.directory.js';

afterEach(closeRigs);

const [NEWER, OLDER] = ['claude-sonnet-4-6', 'claude-haiku-4-5'];
const FIND = {
  name: 'find',
  description: 'Find.',
  parameters: { type: 'object', properties: { id: { type: 'string' } } },
};
const start = (env = {}, models?) => startRig({ OPENAI_API_STYLE: 'anthropic', CHAT_MODEL: NEWER, ...env }, models);

test.each(['true', 'false'])(
  'a call is made, and its thinking goes back signed and in order (streamed: %s)',
  async (STREAM_TOKENS) => {
    const rig = await start({ STREAM_TOKENS });
    const blocks = [
      thinking('Hm.'),
      text('Looking.'),
      { type: 'redacted_thinking', data: 'sealed' },
      toolUse('find', { id: 'A' }),
    ];
    rig.play(claude(...blocks), claude(text('Found.')));
    const reply = await rig.ask({ tools: [FIND] });
    expect(reply).toMatchObject({
      model: NEWER,
      content: 'Looking.',
      calls: [{ name: 'find', arguments: '{"id":"A"}' }],
    });
    expect(reply.usage).toMatchObject({ input: 1000, cached: 600, cacheWrite: 390, output: 50 });
    expect(reply.costUsd).toBeCloseTo((10 * 3 + 600 * 0.3 + 390 * 3.75 + 50 * 15) / 1e6, 9);

    expect((await rig.ask({ messages: after(reply), tools: [FIND] })).content).toBe('Found.');
    const { url, headers, body } = rig.requests[1]!;
    expect([rig.requests.length, url, headers['x-api-key'], headers.authorization]).toEqual([
      2,
      '/v1/messages',
      KEY,
      undefined,
    ]);
    expect(body).toMatchObject({ thinking: { type: 'adaptive' }, output_config: { effort: 'medium' } });
    expect(body.messages[1].content).toEqual([...blocks.slice(0, 3), { ...blocks[3], id: reply.calls[0]!.id }]);
  },
);

test('cache points follow the shared prompt, the request before and the end, and a one-off request has none', async () => {
  const rig = await start();
  rig.play(claude(text('Hi.')));
  const messages = [
    { role: 'system', content: 'Be brief.\n\nIt is noon.', sharedLength: 9 },
    ...after({ content: '', calls: [{ id: 'c1', name: 'find', arguments: '{}' }] }),
  ] as any;
  await rig.ask({ messages, tools: [FIND], cacheKey: 'session' });
  const { system, messages: sent } = rig.requests[0]!.body;
  const isMarked = (blocks) => blocks.at(-1).cache_control?.type === 'ephemeral';
  expect(system).toEqual([
    { type: 'text', text: 'Be brief.', cache_control: { type: 'ephemeral' } },
    { type: 'text', text: 'It is noon.' },
  ]);
  expect(sent.map(({ content }) => isMarked(content))).toEqual([true, false, true]);

  await rig.caller.complete({
    model: NEWER,
    instructions: 'Name it.',
    input: 'Hi.',
    signal: new AbortController().signal,
  });
  expect(JSON.stringify(rig.requests[1]!.body)).not.toContain('cache_control');
});

test('an older model thinks within the cap on its output, and a temperature is sent only without thinking', async () => {
  const rig = await start({ CHAT_MODEL: OLDER });
  rig.play(claude(text('Hi.')));
  await rig.ask({ settings: { temperature: 0.2, maxOutputTokens: 4000 } });
  await rig.ask({ settings: { temperature: 0.2, maxOutputTokens: 4000, reasoning: 'none' } });
  await rig.ask({ settings: { maxOutputTokens: 500 } });
  expect(rig.requests.map(({ body }) => [body.thinking, body.temperature, body.max_tokens])).toEqual([
    [{ type: 'enabled', budget_tokens: 2000 }, undefined, 4000],
    [{ type: 'disabled' }, 0.2, 4000],
    [undefined, undefined, 500],
  ]);
});

test('a model that always thinks does so least for "none", and is told to drop thinking that no longer fits', async () => {
  const rig = await start({ CHAT_MODEL: 'claude-opus-5-5' });
  rig.play(claude(text('Hi.')));
  await rig.ask({ settings: { reasoning: 'none' } });
  expect(rig.requests[0]!.body).toMatchObject({
    thinking: { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } },
    output_config: { effort: 'low' },
  });
});

test('a model of an unknown name that refuses adaptive thinking is given a budget from then on', async () => {
  const rig = await start({ CHAT_MODEL: 'house-model' });
  rig.play(claudeError(400, 'adaptive thinking is not supported on this model'), claude(text('Hi.')));
  await rig.ask();
  await rig.ask();
  expect(rig.requests.map(({ body }) => body.thinking.type)).toEqual(['adaptive', 'enabled', 'enabled']);
});

test("another model's calls, or a signature that no longer holds, cost only that request its thinking", async () => {
  const rig = await start({ CHAT_MODEL: OLDER });
  rig.play(claude({ ...thinking('Hm.'), signature: 'old key' }, toolUse('find', {})), claude(text('Done.')));
  const reply = await rig.ask({ tools: [FIND] });
  for (const opaque of [reply.opaque, undefined]) {
    expect((await rig.ask({ messages: after({ ...reply, opaque }), tools: [FIND] })).content).toBe('Done.');
    expect(rig.requests.at(-1)!.body.thinking).toBeUndefined();
  }
  await rig.ask();
  expect([rig.requests.at(-1)!.body.thinking.type, rig.failures]).toEqual(['enabled', []]);
});

test.each([
  ['server_error', claudeError(529, 'Overloaded', 'overloaded_error')],
  ['rate_limited', claudeError(429, 'Slow down.', 'rate_limit_error', { 'retry-after': '0' })],
  [
    'server_error',
    stream(...opening(text('Half')), { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }),
  ],
  ['incomplete_reply', stream(...opening(text('Half')))],
  ['connection_failed', (response) => response.destroy()],
  ['idle_timeout', begin(...opening(text('Half')))],
])('a %s is tried again', async (code, failure) => {
  const rig = await start({ LLM_IDLE_TIMEOUT: code === 'idle_timeout' ? '1' : '60' });
  rig.play(failure, claude(text('Whole.')));
  expect((await rig.ask()).content).toBe('Whole.');
  expect(rig.failures.map((attempt) => attempt.code)).toEqual([code]);
});

test('an overflow shrinks the request, and a fallback in another style gets none of the thinking', async () => {
  const rig = await start({ FALLBACK_MODELS: 'backup' }, (url) => ({ backup: { baseUrl: `${url}/other` } }));
  rig.play(
    claude(thinking('Private.'), toolUse('find', {})),
    claudeError(400, 'prompt is too long: 9 tokens > 8 maximum'),
    claudeError(401, `Bad key ${KEY}`),
    answer(),
  );
  const reply = await rig.ask({ tools: [FIND] });
  expect((await rig.ask({ messages: after(reply), tools: [FIND], shrink: () => true })).model).toBe('backup');
  expect(rig.failures.map(({ code }) => code)).toEqual(['context_overflow', 'unauthorized']);
  expect(JSON.stringify([rig.failures, rig.requests.at(-1)!.body])).not.toMatch(/Private|signed|sk-test/);
});

test('headers, extra fields, a query and a schema are sent, and a redirect is not followed', async () => {
  const entry = {
    model: NEWER,
    style: 'anthropic',
    headers: { 'X-Team': 'shop' },
    extraBody: { service_tier: 'auto' },
  };
  const rig = await startRig({ CHAT_MODEL: 'mine' }, (url) => ({
    mine: { ...entry, baseUrl: `${url}/v1/?region=eu` },
  }));
  rig.play(claude(text('{"id":"A"}')), json(307, {}, { location: '/elsewhere' }));
  await rig.ask({ output: { schema: FIND.parameters, isDue: false } });
  const { url, headers, body } = rig.requests[0]!;
  expect([url, headers['x-team'], body.service_tier]).toEqual(['/v1/messages?region=eu', 'shop', 'auto']);
  expect(headers['x-api-key']).not.toBe(KEY);
  expect(body.output_config.format).toMatchObject({
    type: 'json_schema',
    schema: { properties: FIND.parameters.properties },
  });
  await expect(rig.ask()).rejects.toThrow(/redirects/);
  expect(rig.requests).toHaveLength(2);
});

test('an image over the limit is left out before it is sent', async () => {
  const rig = await start();
  rig.play(claude(text('A cat.')));
  const images = [6_000_000, 400].map((length) => `data:image/png;base64,${'A'.repeat(length)}`);
  await rig.ask({ messages: [{ ...HELLO, images } as any] });
  expect(rig.requests).toHaveLength(1);
  expect(rig.requests[0]!.body.messages[0].content).toMatchObject([
    { text: expect.stringContaining('Image 1 of this message could not be shown') },
    { source: { media_type: 'image/png', data: 'A'.repeat(400) } },
  ]);
});

test("the style is the default at Anthropic's address, and OpenAI's key never goes there", () => {
  const addressOf = (env, entry) =>
    new ModelDirectory(
      { env, hasDefaultProvider: true, modelEntry: () => entry } as any,
      null as any,
      null as any,
    ).address('m');
  const baseUrl = 'https://api.anthropic.com/v1';
  expect(addressOf({ OPENAI_BASE_URL: baseUrl, OPENAI_API_KEY: 'k' }, {})).toMatchObject({
    style: 'anthropic',
    apiKey: 'k',
  });
  expect(addressOf({ OPENAI_API_KEY: 'k' }, { style: 'anthropic' })).toMatchObject({ baseUrl, apiKey: undefined });
});
