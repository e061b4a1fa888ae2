import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { readableJson } from './readable-json.js';

test('JSON without escapes is indented as JSON.stringify does', () => {
  const word = fc.stringMatching(/^[a-z{}[\],: ]{0,6}$/);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, word, fc.integer(), fc.array(tie('value')), fc.dictionary(word, tie('value'))),
  }));
  fc.assert(
    fc.property(value, (inner) => {
      expect(readableJson(JSON.stringify({ inner }))).toBe(JSON.stringify({ inner }, null, 2));
    }),
    { seed: 1, numRuns: 50 },
  );
});

test.each([
  ['{"id":12345678901234567890123}', '{\n  "id": 12345678901234567890123\n}'],
  ['["a\\/b Zo\\u00eb","cut sh', '[\n  "a/b Zoë",\n  "cut sh'],
  ['[Note] a, b: {c}', '[Note] a, b: {c}'],
])('%s loses nothing', (text, expected) => expect(readableJson(text)).toBe(expected));
