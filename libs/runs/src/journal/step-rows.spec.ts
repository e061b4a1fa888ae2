import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { stepOf, storedPayloadOf } from './step-rows.js';

test('a payload is read back as the very text that was streamed, whatever fields it has and in whatever order', () => {
  const names = ['call_id', 'name', 'result', 'error', 'duration_ms', 'visible', 'later'];
  const keys = fc.oneof(fc.subarray(names), fc.shuffledSubarray(names));
  const values = fc.array(fc.option(fc.jsonValue(), { nil: undefined }), { minLength: names.length });
  const property = fc.property(keys, values, (keys, values) => {
    const step: any = {
      step_type: 'tool_result',
      payload: Object.fromEntries(keys.map((key, index) => [key, values[index]])),
    };
    const stored = JSON.parse(JSON.stringify(storedPayloadOf(step)));
    expect(JSON.stringify(stepOf({ ...step, payload: stored }))).toBe(JSON.stringify(step));
  });
  fc.assert(property, { seed: 1 });
});

test('the stored form is that of the format', () => {
  const payload = { call_id: 'a', name: 'pay', result: 'Paid.', error: null, duration_ms: 3, visible: true };
  expect(storedPayloadOf({ step_type: 'tool_result', payload } as any)).toEqual([
    { visible: true },
    'a',
    'pay',
    'Paid.',
    null,
    3,
  ]);
});
