import { afterEach, describe, expect, test } from '@jest/globals';
import { answer, chunk, DONE, refuse, stream } from '../test/replies.js';
import { after, closeRigs, startRig } from '../test/rig.js';
import { providerError } from './http/provider-error.js';

afterEach(closeRigs);

const tools = [{ name: 't', description: 'd', parameters: { type: 'object' } }];

test.each([
  ['OpenAI', 429, 'Request too large for gpt-5.6 on tokens per min (TPM): Limit 30000, Requested 41000.'],
  ['Groq', 400, 'Please reduce the length of the messages or completion.'],
  ['Ollama', 400, 'prompt too long; exceeded max context length by 312 tokens'],
  ['Ollama', 500, 'the input length exceeds the context length'],
  ['Bedrock', 400, 'Input is too long for requested model.'],
  ['Together', 400, "The input (9000 tokens) is longer than the model's context length (8192 tokens)."],
  ['Together', 422, 'Input validation error: `inputs` tokens + `max_new_tokens` must be <= 8193.'],
  ['LM Studio', 400, 'The number of tokens to keep from the initial prompt is greater than the context length.'],
])('%s: a %d may be an overflow', (_, status, message) => {
  expect(providerError({ error: { message } }, status).code).toBe('context_overflow');
});

test.each([
  ['Gemini', [{ error: { message: 'Quota.', details: [{}, { retryDelay: '34s' }] } }], 34_000],
  ['Gemini', [{ error: { message: 'Quota. Please retry in 3.5s.' } }], 3500],
  ['Groq', { error: { message: 'Limit 6000. Please try again in 1m26.5s. Need more?' } }, 86_500],
  ['OpenAI', { error: { message: 'Please try again in 250ms.' } }, 250],
  ['Azure', { error: { message: 'Please retry after 20 seconds.' } }, 20_000],
  ['Any', { error: { message: 'Used 5 seconds of audio. Try again later.' } }, undefined],
])('%s: the wait may be in the body', (_, body, ms) => {
  expect(providerError(body, 429)).toMatchObject({ code: 'rate_limited', hints: { retryAfterMs: ms } });
});

test('OpenAI: in the chat style, tools go with the effort "none"', async () => {
  const rig = await startRig();
  const refusal = refuse(400, {
    message: 'Function tools with reasoning_effort are not supported.',
    param: 'reasoning_effort',
  });
  rig.play({ choose: ({ body }) => (body.tools && body.reasoning_effort !== 'none' ? refusal : answer()) });
  for (const offered of [tools, tools, []]) await rig.ask({ tools: offered });
  expect(rig.requests.map(({ body }) => body.reasoning_effort)).toEqual(['medium', 'none', 'none', 'medium']);
});

describe("another model's call in the history", () => {
  const messages = after({ content: '', calls: [{ id: 'abcdefghi', name: 't', arguments: '{}' }] });
  const signature = { google: { thought_signature: 'skip_thought_signature_validator' } };

  test.each([
    [
      'deepseek-v4-flash',
      'The `reasoning_content` in the thinking mode must be passed back.',
      { reasoning_content: '' },
    ],
    [
      'gemini-3.8-flash',
      'Function call is missing a thought_signature.',
      { tool_calls: [{ extra_content: signature }] },
    ],
  ])('gets a stand-in for %s, known by its name or by its refusal', async (model, message, standIn) => {
    const rig = await startRig();
    rig.play(answer(), refuse(400, { message }), answer());
    for (const name of [model, 'alias', 'alias']) await rig.ask({ messages, model: name });
    const [known, refused, ...learned] = rig.requests.map(({ body }) => body.messages[1]);
    expect([known, ...learned]).toMatchObject([standIn, standIn, standIn]);
    expect(JSON.stringify(refused)).not.toMatch(/reasoning_content|extra_content/);
    expect(rig.failures).toEqual([]);
  });
});

test.each([{ prompt_tokens_details: { cached_tokens: 64 } }, { prompt_cache_hit_tokens: 64 }])(
  'cached tokens are read from %j',
  async (fields) => {
    const rig = await startRig();
    rig.play(stream(chunk({ content: 'Hi.' }, 'stop'), { usage: { prompt_tokens: 100, ...fields } }, DONE));
    expect((await rig.ask()).usage).toMatchObject({ input: 100, cached: 64 });
  },
);
