import { expect, test } from '@jest/globals';
import { textOf } from './content.js';

test.each([
  [['Found 1 ticket.'], { tickets: [{ id: 7 }] }, 'Found 1 ticket.\n{"tickets":[{"id":7}]}'],
  [['{ "b": 2, "a": 1 }'], { a: 1, b: 2 }, '{ "b": 2, "a": 1 }'],
  [['Found.', '{"a":1}'], { a: 1 }, 'Found.\n{"a":1}'],
  [['Sunny'], { result: 'Sunny' }, 'Sunny'],
  [['42'], { result: 42 }, '42'],
  [['a', '{"id": 7}'], { result: ['a', { id: 7 }] }, 'a\n{"id": 7}'],
  [['42'], { result: 42, unit: 'kg' }, '42\n{"result":42,"unit":"kg"}'],
  [['42'], { celsius: 42 }, '42\n{"celsius":42}'],
  [[], { result: [] }, '{"result":[]}'],
])('the texts %j beside %j give %j', (texts, structuredContent, result) => {
  expect(textOf({ content: texts.map((text) => ({ type: 'text', text })), structuredContent })).toBe(result);
});
