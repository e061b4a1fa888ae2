import type { Step } from '../api/types.js';
import { formatDuration } from '../ui/format.js';

/** Less than this is only the way from the queue to a worker. */
const NOTICEABLE_WAIT_MS = 500;

export function msBetween(first: Step, last: Step): number {
  return Math.max(0, Date.parse(last.occurred_at) - Date.parse(first.occurred_at));
}

/** From the message to the ending, as its user felt it. `workedMs` is the timeline's part, which leaves the waits out. */
export function lengthOf(submittedAt: string, ending: Step, workedMs: number): { whole: string; parts?: string } {
  const ms = Math.max(workedMs, Date.parse(ending.occurred_at) - Date.parse(submittedAt));
  const waitedMs = ms - workedMs;
  const parts = `Worked ${formatDuration(workedMs)}, waited ${formatDuration(waitedMs)}`;
  return { whole: formatDuration(ms), parts: waitedMs < NOTICEABLE_WAIT_MS ? undefined : parts };
}
