import { afterEach, expect, test } from '@jest/globals';
import { answer, chunk, DONE, json, refuse, stream } from '../test/replies.js';
import { closeRigs, startRig } from '../test/rig.js';

afterEach(closeRigs);

/** A request of as many estimated tokens as it is allowed, up to `most`. */
const filling = (most: number) => ({
  request: (budget) => ({
    messages: [{ role: 'user', content: 'abc'.repeat(Math.min(budget, most)) } as const],
    tools: [],
  }),
  shrink: () => true,
});

/** Answers whatever it is sent, as Ollama does. */
function ollama(loaded: { context_length?: number }, tokensPerByte = 1 / 4) {
  return {
    choose({ url, body }) {
      if (url === '/api/ps')
        return json(200, {
          models: [
            { name: 'other:1b', context_length: 99 },
            { name: 'first:latest', ...loaded },
          ],
        });
      const tokens = Math.round(body.messages[0].content.length * tokensPerByte);
      const content = tokens > loaded.context_length! ? 'From what was left.' : 'From all of it.';
      const frames = [
        chunk({ content }),
        chunk({}, 'stop'),
        { choices: [], usage: { prompt_tokens: Math.min(tokens, 3900), completion_tokens: 5 } },
      ];
      return stream(...frames.map((frame) => ({ ...frame, system_fingerprint: 'fp_ollama' })), DONE);
    },
  };
}

test("Ollama's answer to a request that it cut is never shown, and later requests keep within its window", async () => {
  const rig = await startRig();
  const loaded = { context_length: 4096 };
  rig.play(ollama(loaded));
  expect((await rig.ask(filling(20_000))).content).toBe('From all of it.');
  expect(rig.pieces).toEqual([{ kind: 'content', delta: 'From all of it.' }]);
  expect([rig.failures.map(({ code }) => code), rig.catalog.contextTokens({})]).toEqual([['context_overflow'], 3072]);

  loaded.context_length = 16_000;
  await rig.ask();
  expect(rig.catalog.contextTokens({})).toBe(12_000);
  expect(rig.catalog.contextTokens({ settings: { contextTokens: 5000 } })).toBe(5000);
});

test('text that takes more tokens than we estimate lowers the budget', async () => {
  const rig = await startRig();
  rig.play(ollama({ context_length: 4096 }, 2 / 3));
  await rig.ask(filling(1000));
  expect(rig.catalog.contextTokens({})).toBe(1536);
});

test('an Ollama that does not tell its window still answers', async () => {
  const rig = await startRig();
  rig.play(ollama({}));
  await rig.ask(filling(3000));
  expect([rig.pieces.length, rig.catalog.contextTokens({})]).toEqual([1, 100_000]);
});

test.each([
  [
    'llama.cpp',
    { type: 'exceed_context_size_error', message: 'request exceeds the available context size', n_ctx: 8192 },
  ],
  ['vLLM', { message: "This model's maximum context length is 8192 tokens. However, you requested 20000." }],
])('the window that %s names in an overflow is kept to, and no other route is asked', async (_, error) => {
  const rig = await startRig();
  rig.play(refuse(400, error), answer());
  await rig.ask(filling(20_000));
  expect(rig.requests.map(({ body }) => body.messages[0].content.length / 3)).toEqual([20_000, 6144]);
});
