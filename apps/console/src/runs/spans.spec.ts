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

test('the time that a lost worker took counts, before the first reply and in a call', () => {
  expect(
    placed(
      [9000, 'run_resumed'],
      [9100, 'llm_call', { duration_ms: 100 }],
      [9100, 'tool_call', { call_id: 'a' }],
      [15_000, 'run_resumed'],
      [15_020, 'tool_result', { call_id: 'a', duration_ms: 20 }],
    ),
  ).toEqual([
    ['run_resumed', 0, 9000],
    ['llm_call', 9000, 9100],
    ['tool_call', 9100, 15_020],
    ['run_resumed', 9100, 15_000],
  ]);
});

test.each([
  ['callback', 110],
  ['agent', 60_000],
])('a wait for %s ends at %d', (kind, end) => {
  expect(
    placed(
      [100, 'llm_call', { duration_ms: 100 }],
      [100, 'tool_call', { call_id: 'a' }],
      [110, 'waiting', { call_id: 'a', for: kind }],
      [60_000, 'tool_result', { call_id: 'a', duration_ms: 59_900 }],
    ).at(-1),
  ).toEqual(['tool_call', 100, end]);
});
