import { expect, test } from '@jest/globals';
import { timelineOf } from './spans.js';

/** Each step is its time in milliseconds since the run was submitted, its type and its payload. */
function placed(...entries) {
  const steps = entries.map(([ms, step_type, payload = {}], index) => ({
    seq: index + 1,
    step_type,
    payload,
    occurred_at: new Date(ms).toISOString(),
  }));
  return timelineOf(steps, new Date(0).toISOString()).spans.map(({ step, start, end }) => [step.step_type, start, end]);
}

test('parallel calls overlap, and the time in the queue is left out', () => {
  expect(
    placed(
      [5100, 'llm_call', { duration_ms: 100 }],
      [5100, 'tool_call', { call_id: 'a' }],
      [5100, 'tool_call', { call_id: 'b' }],
      [5130, 'tool_result', { call_id: 'b', duration_ms: 25 }],
    ),
  ).toEqual([
    ['llm_call', 0, 100],
    ['tool_call', 100, undefined],
    ['tool_call', 105, 130],
  ]);
});

test('the clock stands still until the last decision', () => {
  expect(
    placed(
      [100, 'llm_call', { duration_ms: 100 }],
      [100, 'needs_approval', { call_id: 'a' }],
      [100, 'needs_approval', { call_id: 'b' }],
      [60_000, 'approval', { call_id: 'b' }],
      [90_000, 'approval', { call_id: 'a' }],
      [90_010, 'tool_call', { call_id: 'a' }],
    ).at(-1),
  ).toEqual(['tool_call', 110, undefined]);
});

test('a failed attempt has its own share of the time, whether or not another succeeds', () => {
  expect(placed([700, 'llm_retry'], [1000, 'llm_call', { duration_ms: 900 }])).toEqual([
    ['llm_retry', 0, 600],
    ['llm_call', 600, 900],
  ]);
  expect(placed([700, 'llm_retry'], [700, 'run_failed'])[0]).toEqual(['llm_retry', 0, 700]);
});
