import { afterEach, expect, test } from '@jest/globals';
import { json, refuse } from '../test/replies.js';
import { closeRigs, KEY, startRig } from '../test/rig.js';

afterEach(closeRigs);

const { signal } = new AbortController();
const vectors = (...list) => json(200, { data: list.map((embedding, index) => ({ index, embedding })).reverse() });
const byLength = { choose: ({ body }) => vectors(...body.input.map((text) => [text.length, 1])) };

test('SDK: asks for floats, and orders the vectors by index', async () => {
  const rig = await startRig();
  rig.play(byLength);
  expect(await rig.embedder.embed(['a', 'bb'], signal)).toEqual([
    [1, 1],
    [2, 1],
  ]);
  expect(rig.requests[0].body).toEqual({
    model: 'text-embedding-3-small',
    input: ['a', 'bb'],
    encoding_format: 'float',
  });
});

test('SDK: sends no empty input, and keeps to the limits on a text and a request', async () => {
  const rig = await startRig();
  rig.play(byLength);
  expect(await rig.embedder.embed([], signal)).toEqual([]);
  expect(rig.requests).toEqual([]);
  const texts = ['', ...Array(50).fill(`a${'😀'.repeat(9000)}`), ...Array(2100).fill('a')];
  expect(await rig.embedder.embed(texts, signal)).toHaveLength(texts.length);
  for (const { body } of rig.requests) {
    expect(body.input.length).toBeLessThanOrEqual(100);
    expect(Buffer.byteLength(body.input.join(''))).toBeLessThanOrEqual(256_000);
    expect(body.input.every((text) => text && text.isWellFormed() && Buffer.byteLength(text) <= 8000)).toBe(true);
  }
});

test.each([
  ['the wrong count', vectors([1]), '1 vectors came for 2 texts'],
  ['all zeros', vectors([1], [0]), 'all zeros'],
  ['null', vectors([1], [null]), 'finite'],
  ['a number too large to store', vectors([1], [1e300]), 'finite'],
  ['base64', vectors('AAAA', 'AAAA'), 'finite'],
  ['mixed sizes', vectors([1], [1, 2]), 'differ in size'],
  ['an error, redacted', refuse(503, { message: `Bad ${KEY}` }), 'HTTP 503: Bad [redacted]'],
])('throws on %s, after one attempt', async (_, response, message) => {
  const rig = await startRig();
  rig.play(response);
  await expect(rig.embedder.embed(['a', 'b'], signal)).rejects.toThrow(message);
  expect(rig.requests).toHaveLength(1);
});

test('the model may be none, or a named one', async () => {
  expect((await startRig({ EMBEDDING_MODEL: 'none' })).embedder.model).toBeNull();
  const rig = await startRig({ EMBEDDING_MODEL: 'local' }, (baseUrl) => ({ local: { model: 'nomic', baseUrl } }));
  rig.play(byLength);
  await rig.embedder.embed(['a'], signal);
  expect([rig.embedder.model, rig.requests[0].url, rig.requests[0].headers.authorization]).toEqual([
    'nomic',
    '/embeddings',
    undefined,
  ]);
});
