import { expect, test } from '@jest/globals';
import { backoff } from './backoff.js';

test('waits double up to the longest, and jitter adds at most a quarter', () => {
  expect([1, 2, 3, 4, 2000].map((failures) => backoff(failures, 100, 500, 0))).toEqual([100, 200, 400, 500, 500]);
  expect(backoff(2, 100, 500, 1)).toBe(250);
  expect(backoff(3, 800, 500, 0)).toBe(800);
});
