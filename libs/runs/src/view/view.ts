import type { Caller } from '#auth';
import type { Delta } from '../live/frame.js';
import type { RunState } from '../run-reader.js';
import type { RunStatus, Step, StepType } from '../step.types.js';
import { type StatusBody, statusBodyOf } from './status-body.js';

export type ShownStep = Step;
export type ShownStatus = StatusBody;

export type ShownFrame =
  | ({ id: string } & (Delta | { event: StepType; data: ShownStep } | { event: 'done'; data: { status: RunStatus } }))
  | { event: 'heartbeat' };

/** What one kind of caller sees of a run. */
export interface View {
  status(run: RunState): ShownStatus;
  step(step: Step): ShownStep;
  delta(delta: Delta): Delta;
}

const WHOLE_VIEW: View = { status: statusBodyOf, step: (step) => step, delta: (delta) => delta };

const VIEWS: Record<Caller['kind'], View> = { member: WHOLE_VIEW, plain_session: WHOLE_VIEW };

export function viewFor(caller: Caller): View {
  return VIEWS[caller.kind];
}
