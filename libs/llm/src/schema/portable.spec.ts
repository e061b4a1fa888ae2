import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { portable } from './portable.js';

const text = { type: 'string' };
const holding = (property, more = {}) => ({ type: 'object', properties: { it: property }, ...more });

test.each([
  ["Zod's emoji", z.toJSONSchema(z.emoji()).pattern],
  ['letters', '^\\p{L}+$'],
  ['a named group', '(?<year>\\d{4})'],
  ['a braced code point', '\\u{1F600}'],
])("a pattern for %s, which Python can't compile, is left out", (_, pattern) => {
  expect(portable(holding({ ...text, pattern }))).toEqual(holding(text));
});

test('other patterns, and properties that are named like keywords, stay', () => {
  const schema = { type: 'object', properties: { const: { ...text, pattern: '(?<!x)\\d+' }, allOf: text, $ref: text } };
  expect(portable(schema)).toEqual(schema);
});

test('a small reference, an allOf and a const are spelt out', () => {
  const $defs = {
    kind: { ...text, const: 'card' },
    card: { type: 'object', properties: { kind: { $ref: '#/$defs/kind' } }, required: ['kind'] },
  };
  const property = {
    description: 'How to pay.',
    allOf: [{ $ref: '#/$defs/card' }, { properties: { last: text }, required: ['last'] }],
  };
  expect(portable(holding(property, { $defs }))).toEqual(
    holding({
      type: 'object',
      description: 'How to pay.',
      properties: { kind: { ...text, enum: ['card'] }, last: text },
      required: ['kind', 'last'],
    }),
  );
});

test('a recursive or large reference, and an allOf whose parts differ, stay as they are', () => {
  const tree = holding({ $ref: '#/$defs/node' }, { $defs: { node: holding({ $ref: '#/$defs/node' }) } });
  const large = holding(
    { $ref: '#/$defs/code' },
    { $defs: { code: { enum: Array.from({ length: 900 }, (_, n) => n) } } },
  );
  const both = holding({ allOf: [{ pattern: 'a' }, { pattern: 'b' }] });
  for (const schema of [tree, large, both]) expect(portable(schema)).toEqual(schema);
});

test('references that double at each level do not make a schema explode', () => {
  const pair = (level) => ({
    type: 'object',
    properties: { a: { $ref: `#/$defs/d${level}` }, b: { $ref: `#/$defs/d${level}` } },
  });
  const $defs = Object.fromEntries(
    Array.from({ length: 40 }, (_, level) => [`d${level}`, level ? pair(level - 1) : text]),
  );
  expect(JSON.stringify(portable({ ...pair(39), $defs })).length).toBeLessThan(20_000);
});
