import type { Step } from '../step.types.js';

/** A place in a run's stream: after step `seq` and the first `n` deltas that follow it. */
export interface Position {
  seq: number;
  n: number;
}

export type Delta =
  | { event: 'content_delta'; data: { iteration: number; delta: string } }
  | { event: 'tool_call_delta'; data: { iteration: number; index: number; name: string; delta: string } }
  | { event: 'tool_progress'; data: { call_id: string; text: string } };

export type Frame = Position & (Delta | { event: Step['step_type']; data: Step });

export const START: Position = { seq: 0, n: 0 };

/** The step as clients see it, without its detail. */
export function stepFrame({ seq, step_type, payload, occurred_at }: Step): Frame {
  return { seq, n: 0, event: step_type, data: { seq, step_type, payload, occurred_at } as Step };
}

/** Whether a reader at `position` may be sent `frame`. After a lost delta, the rest of that reply's are skipped. */
export function follows(frame: Position, position: Position): boolean {
  return frame.n === 0 ? frame.seq === position.seq + 1 : frame.seq === position.seq && frame.n === position.n + 1;
}

export function isAfter(a: Position, b: Position): boolean {
  return a.seq > b.seq || (a.seq === b.seq && a.n > b.n);
}

export function frameId({ seq, n }: Position): string {
  return `${seq}-${n}`;
}

export function parseFrameId(id: string): Position | undefined {
  const match = /^(\d{1,9})-(\d{1,9})$/.exec(id);
  return match ? { seq: Number(match[1]), n: Number(match[2]) } : undefined;
}
