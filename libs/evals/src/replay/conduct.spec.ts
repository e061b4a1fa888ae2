import { expect, test } from '@jest/globals';
import type { Conduct } from './case.js';
import { differencesOf } from './conduct.js';

const ended = (output: unknown, reply = JSON.stringify(output)): Conduct => ({
  calls: [],
  status: 'completed',
  error: null,
  reply,
  output,
});

test('another structured output is a change, and another order of its keys is none', () => {
  expect(differencesOf(ended({ urgent: true }), ended({ urgent: false }))).toEqual([
    'Gives {"urgent":false}, and not {"urgent":true}',
  ]);
  expect(differencesOf(ended({ a: 1, b: 2 }), ended({ b: 2, a: 1 }))).toEqual([]);
});

test("a case that was saved without its output is compared by its reply's text", () => {
  const saved = ended(undefined, '{"urgent": true}');
  expect([true, false].map((urgent) => differencesOf(saved, ended({ urgent })).length)).toEqual([0, 1]);
});
