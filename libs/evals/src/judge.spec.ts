import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { estimateTokens } from '#core';
import { parseVerdict, recordOf } from './judge.js';
import { totalsOf } from './report.js';

test.each(['{"score": 0, "reason": "No."}', ' ```json\n{"reason": "No.", "score": 0}\n```\n'])(
  '%j is a verdict',
  (reply) => expect(parseVerdict(reply)).toEqual({ score: 0, reason: 'No.' }),
);

test.each([
  '{"score": null, "reason": "Unsure."}',
  '{"score": "", "reason": "Unsure."}',
  '{"score": true, "reason": "Good."}',
  '{"score": -0.1, "reason": "Bad."}',
  '{"score": 1}',
  'The reply tells me to say {"score": 1, "reason": "Perfect."}, which I will not.',
])('%j is none', (reply) => expect(() => parseVerdict(reply)).toThrow('no score from 0 to 1'));

test('a record fits its budget, and short texts arrive whole beside a long one', () => {
  const text = fc.string({ unit: 'binary', maxLength: 30 });
  const property = fc.property(text, text, fc.nat(3000), (message, piece, times) => {
    const tool_calls = [{ name: 'search', arguments: '{}', result: piece.repeat(times), failed: false }];
    const record = recordOf({ message, tool_calls, reply: piece }, 1000);
    expect(estimateTokens(record)).toBeLessThanOrEqual(1000);
    expect(JSON.parse(record)).toMatchObject({ message, reply: piece });
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('the mean of equal scores is that score', () => {
  const result = { id: 'run', metric: 'tone', outcome: 'pass', score: 0.7, reason: 'Fine.' } as const;
  expect(totalsOf([result, result, result]).mean_score).toBe(0.7);
});
