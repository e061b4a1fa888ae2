import { type Caller, isCustomer, isOfTeam, isStaff } from '#auth';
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

/** All but what staff write for each other. */
const MEMBER_VIEW: View = {
  ...WHOLE_VIEW,
  status: (run) => ({ ...statusBodyOf(run), staff_feedback: undefined }),
  step: (step) =>
    step.step_type === 'approval' && step.payload.decided_as === 'staff'
      ? { ...step, payload: { ...step.payload, note: undefined } }
      : step,
};

/** All but the team's prompts. */
const TENANT_VIEW: View = {
  ...WHOLE_VIEW,
  step: (step) => (step.step_type === 'hook' ? { ...step, payload: { ...step.payload, prompt: undefined } } : step),
};

export function viewFor(caller: Caller): View {
  if (isCustomer(caller)) return END_USER_VIEW;
  if (!isOfTeam(caller)) return TENANT_VIEW;
  return isStaff(caller) ? WHOLE_VIEW : MEMBER_VIEW;
}
