import { type Caller, isCustomer } from '#auth';
import type { Delta } from '../live/frame.js';
import type { RunState } from '../run-reader.js';
import type { RunStatus, Step, StepType } from '../step.types.js';
import { type CustomerStatus, type CustomerStep, END_USER_VIEW } from './end-user.view.js';
import { type StatusBody, statusBodyOf } from './status-body.js';

export type ShownStep = Step | CustomerStep;
export type ShownStatus = StatusBody | CustomerStatus;

export type ShownFrame =
  | ({ id: string } & (Delta | { event: StepType; data: ShownStep } | { event: 'done'; data: { status: RunStatus } }))
  | { event: 'heartbeat' };

/** What one kind of caller sees of a run. */
export interface View {
  status(run: RunState): ShownStatus;
  step(step: Step): ShownStep;
  delta(delta: Delta): Delta;
}

export const WHOLE_VIEW: View = { status: statusBodyOf, step: (step) => step, delta: (delta) => delta };

export function viewFor(caller: Caller): View {
  return isCustomer(caller) ? END_USER_VIEW : WHOLE_VIEW;
}
