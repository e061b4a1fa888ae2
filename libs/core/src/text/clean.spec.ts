import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { cleanJson } from './clean.js';

test('any JSON is cleaned in every key and string, and is not copied if it is clean', () => {
  const stringUnit = fc.constantFrom('a', 'b', '\0', '\ud83d');
  const property = fc.property(fc.jsonValue({ stringUnit, maxDepth: 4 }), (value) => {
    const json = JSON.stringify(value);
    const expected = json.replace(/\\u0000|\\ud83d/g, '\ufffd');
    expect(JSON.stringify(cleanJson(value))).toBe(JSON.stringify(JSON.parse(expected)));
    expect(JSON.stringify(value)).toBe(json);
    if (expected === json) expect(cleanJson(value)).toBe(value);
  });
  fc.assert(property, { seed: 12, numRuns: 500 });
});

test('a value is read once, however deep the fault beside it lies', () => {
  let reads = 0;
  let value: unknown = Object.assign(Object.defineProperty({}, 'a', { enumerable: true, get: () => ++reads }), {
    b: '\0',
  });
  for (let depth = 0; depth < 60; depth++) value = [value];
  cleanJson(value);
  expect(reads).toBe(1);
});
