import type { StepsRead } from '../run-reader.js';
import { DELTAS_PER_READ } from './delta-log.js';
import { follows, type Frame, isAfter, type Position, stepFrame } from './frame.js';

export interface Stretch {
  frames: Frame[];
  hasMore: boolean;
  /** The first step that has overtaken a delta. A worker sends a reply's last deltas while it commits the reply. */
  early?: number;
}

/** Puts one read of steps and one of deltas in order. `deltas` is undefined if they could not be read. */
export function interleave(from: Position, stored: StepsRead, deltas: Frame[] | undefined): Stretch {
  const all = [...stored.steps.map(stepFrame), ...(deltas ?? [])].sort((a, b) => a.seq - b.seq || a.n - b.n);
  // What lies beyond a full read of deltas waits for the next. If a gap cuts them off, that starts at the next step.
  const last = deltas?.[DELTAS_PER_READ - 1];
  const end = last && (reaches(all, from, last) ? last : all.find(({ seq }) => seq > last.seq));
  const newest = deltas?.at(-1) ?? from;
  const missing = deltas && !last ? stored.recentDeltas.find((delta) => isAfter(delta, newest)) : undefined;
  return {
    frames: end ? all.filter((frame) => !isAfter(frame, end)) : all,
    hasMore: stored.hasMore || end !== undefined,
    early: missing && missing.seq + 1,
  };
}

function reaches(frames: Frame[], from: Position, target: Frame): boolean {
  let position = from;
  for (const frame of frames) {
    if (follows(frame, position)) position = frame;
    if (position === target) return true;
  }
  return false;
}
