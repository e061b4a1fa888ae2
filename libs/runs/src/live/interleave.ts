import type { StepsRead } from '../run-reader.js';
import { DELTAS_PER_READ } from './delta-log.js';
import { follows, type Frame, isAfter, type Position, stepFrame } from './frame.js';

export interface Stretch {
  frames: Frame[];
  hasMore: boolean;
  /** The first step that has overtaken a delta. A worker sends a reply's last deltas while it commits the reply. */
  overtakingSeq?: number;
}

/**
 * Puts one read of steps and one of deltas in order. `deltas` is undefined if they could not be read.
 *
 * A frame's position is `seq-n`. Steps 1 and 2 with the deltas 1-1 and 1-2 give 1-0, 1-1, 1-2, 2-0. If that read of
 * deltas was full, the frames stop at 1-2, since there may be a 1-3. If it was not, and step 2 says that three deltas
 * came before it, then step 2 has overtaken one.
 */
export function interleave(from: Position, stored: StepsRead, deltas: Frame[] | undefined): Stretch {
  const frames = [...stored.steps.map(stepFrame), ...(deltas ?? [])].sort((a, b) => a.seq - b.seq || a.n - b.n);
  if (!deltas) return { frames, hasMore: stored.hasMore };

  const lastOfFullRead = deltas[DELTAS_PER_READ - 1];
  if (lastOfFullRead) {
    // What lies beyond waits for the next read. If a gap cuts these deltas off, that read starts at the next step.
    const isUnbroken = reaches(frames, from, lastOfFullRead);
    const lastToSend = isUnbroken ? lastOfFullRead : frames.find(({ seq }) => seq > lastOfFullRead.seq);
    if (!lastToSend) return { frames, hasMore: stored.hasMore };
    return { frames: frames.filter((frame) => !isAfter(frame, lastToSend)), hasMore: true };
  }

  const newestDelta = deltas.at(-1) ?? from;
  const deltaOnItsWay = stored.recentDeltas.find((delta) => isAfter(delta, newestDelta));
  return { frames, hasMore: stored.hasMore, overtakingSeq: deltaOnItsWay && deltaOnItsWay.seq + 1 };
}

function reaches(frames: Frame[], from: Position, target: Frame): boolean {
  let position = from;
  for (const frame of frames) {
    if (follows(frame, position)) position = frame;
    if (position === target) return true;
  }
  return false;
}
