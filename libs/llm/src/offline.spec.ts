import { afterAll, beforeAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { after, closeRigs, startRig } from '../test/rig.js';
import { withContext, withoutContext } from './index.js';

const NAMES = ['calculator', 'get_current_datetime', 'remember_fact', 'search_memory'];
const offered = (properties: object = { thought: {} }) =>
  NAMES.map((name) => ({ name, description: '', parameters: { properties } }));

let rig;
beforeAll(async () => {
  rig = await startRig({ OPENAI_API_KEY: '', OPENAI_BASE_URL: '' });
  expect(rig.catalog.names()).toEqual(['offline']);
});
afterAll(closeRigs);

function say(text, tools = offered()) {
  const content = withContext(['The current time is 12:00.', 'Memory: what is 1 + 1?'], text);
  return rig.ask({ messages: [{ role: 'user', content }], tools });
}

test.each([
  ['What is 17 * 23?', 'calculator', { expression: '17 * 23' }],
  ['15% of 3,787,000', 'calculator', { expression: '0.15 * 3787000' }],
  ['2 plus 2', 'calculator', { expression: '2 + 2' }],
  ['Hi, calculate (1.5 + 2) x 4. Thanks', 'calculator', { expression: '(1.5 + 2) * 4' }],
  ['What time is it?', 'get_current_datetime', {}],
  ["What's the time in America/New_York?", 'get_current_datetime', { timezone: 'America/New_York' }],
  ['Remember that my code is 12-34.', 'remember_fact', { fact: 'my code is 12-34.' }],
  ['What do you remember about my dog?', 'search_memory', { query: 'my dog' }],
  ['what is my favourite colour?', 'search_memory', { query: 'my favourite colour' }],
])('routes %s', async (text, name, input) => {
  const reply = await say(text);
  expect(reply).toMatchObject({ model: 'offline', calls: [{ name }], usage: { input: 0, output: 0, reasoning: 0 } });
  expect(JSON.parse(reply.calls[0].arguments)).toEqual({ thought: expect.any(String), ...input });
});

test.each([
  'Hello',
  'What is the capital of Peru?',
  'I was born on 2001-02-03',
  'What is 2 + 2 * pi?',
  'What is the time complexity of sorting?',
  '1'.repeat(100_000),
])('says how to configure a model to anything else (%#)', async (text) => {
  expect(await say(text)).toMatchObject({ calls: [], content: expect.stringContaining('OPENAI_API_KEY') });
});

test('adds grounding where the schema has it', async () => {
  const { calls } = await say('2 + 2', offered({ thought: {}, grounding: {} }));
  expect(JSON.parse(calls[0].arguments).grounding).toBe('user');
});

test('says which tool to enable', async () => {
  expect((await say('2 + 2', [])).content).toMatch(/calculator.*tools_enabled/);
});

test.each(['391', 'Did you mean Asia/Tokyo?'])(
  'reports the result %s in pieces, and never as a question',
  async (result) => {
    const messages = after(await say('17 * 23'), result);
    rig.pieces.length = 0;
    const { content } = await rig.ask({ messages });
    expect(content).toContain(result);
    expect(content).not.toMatch(/\?\s*$/);
    expect(rig.pieces.length).toBeGreaterThan(1);
    expect(rig.pieces.map(({ delta }) => delta).join('')).toBe(content);
  },
);

test('cannot complete or embed', async () => {
  const completion = rig.caller.complete({ instructions: '', input: '', signal: new AbortController().signal });
  await expect(completion).rejects.toMatchObject({
    code: 'llm_unavailable',
    message: expect.stringContaining('OPENAI_API_KEY'),
  });
  expect(rig.embedder.model).toBeNull();
});

test('any message comes back out of any context block', () => {
  const text = fc.string({ unit: fc.constantFrom('<context>', '</context>', '\n', '\n\n', 'a') });
  fc.assert(
    fc.property(text, text, (context, message) => withoutContext(withContext([context], message)) === message),
    { seed: 1, numRuns: 1000 },
  );
});
