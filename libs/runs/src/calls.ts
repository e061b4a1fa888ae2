// The one fold of a run's steps into its calls.
import type { Arguments, NewStep, RunStatus, Step, StepPayloads, ToolResult } from './step.types.js';

/** What the model is told when nobody can know whether a call had its effect. */
export const MAY_HAVE_ACTED = 'The tool may have acted, so check before you repeat the call.';

/** The steps that one call has so far. */
export interface CallSteps {
  /** What the team's functions changed about it. */
  ruled?: Step<'hook'>;
  asked?: Step<'needs_approval'>;
  decision?: Step<'approval'>;
  /** Once this is in the journal, the tool may have started. */
  recorded?: Step<'tool_call'>;
  waiting?: Step<'waiting'>;
  result?: Step<'tool_result'>;
}

export type CallPlace = Pick<StepPayloads['tool_call'], 'parent_call_id' | 'step'>;

export type Calls = Map<string, CallSteps>;

/** Adds a step to its call, if it is a call's. */
export function foldCall(calls: Calls, step: Step): void {
  if (!('call_id' in step.payload) || step.payload.call_id === undefined) return;
  const call = calls.get(step.payload.call_id) ?? {};
  calls.set(step.payload.call_id, call);
  if (step.step_type === 'hook') call.ruled ??= step;
  if (step.step_type === 'needs_approval') call.asked = step;
  if (step.step_type === 'approval') call.decision = step;
  if (step.step_type === 'tool_call') call.recorded = step;
  if (step.step_type === 'waiting') call.waiting = step;
  if (step.step_type === 'signed_in') call.waiting = undefined;
  if (step.step_type === 'tool_result') call.result = step;
}

export function callsOf(steps: readonly Step[]): Calls {
  const calls: Calls = new Map();
  for (const step of steps) foldCall(calls, step);
  return calls;
}

function awaitsDecision({ asked, decision }: CallSteps): boolean {
  return asked !== undefined && !decision;
}

export function isWaiting(call: CallSteps): boolean {
  return awaitsDecision(call) || (call.waiting !== undefined && !call.result);
}

/** Where a call that code has made belongs. Both are unset for a model's own. */
export function placeOf({ parent_call_id, step }: CallPlace): CallPlace {
  return { parent_call_id, step };
}

/** Such a call's result is kept whole, and no model gets it. */
export function isMadeByCode({ parent_call_id, step }: CallPlace): boolean {
  return (parent_call_id ?? step) !== undefined;
}

/** Whether a step is the result of a script's inner call. */
export function isInnerResult({ step_type, payload }: NewStep): boolean {
  return step_type === 'tool_result' && payload.parent_call_id !== undefined;
}

/** The connection that a call's user has yet to sign in to. Such a call has not acted. */
export function awaitedConnection({ waiting, result }: CallSteps): string | undefined {
  return result ? undefined : waiting?.payload.connection;
}

/** The status of a run that no worker has, and that has not ended. It is due once none of its calls waits. */
export function statusOfWaits(calls: Calls): RunStatus {
  const waiting = [...calls.values()].filter(isWaiting);
  if (waiting.some(awaitsDecision)) return 'needs_approval';
  return waiting.length ? 'waiting' : 'running';
}

export function isParked(status: RunStatus): boolean {
  return status === 'needs_approval' || status === 'waiting';
}

/** What a run has spent of its `maxTokens`: its own replies, and its children's. */
export function tokensSpent(steps: readonly Step[]): number {
  return steps.reduce((sum, { payload }) => sum + ('tokens_used' in payload ? (payload.tokens_used ?? 0) : 0), 0);
}

/** A result for every call that has none, since a run may not end with one open. */
export function closeOpenCalls(
  steps: readonly Step[],
  error: 'cancelled' | 'timeout' | 'outcome_unknown',
): NewStep<'tool_result'>[] {
  const cause = { cancelled: 'was cancelled', timeout: 'ran out of time', outcome_unknown: 'failed' }[error];
  const inDoubt = {
    result: `The run ${cause} before this call finished. ${MAY_HAVE_ACTED}`,
    outcome: 'unknown',
  } as const;
  const unstarted = {
    result: `The run ${cause} before the user signed in, so this call did not run.`,
    outcome: 'none',
  } as const;
  return [...callsOf(steps).values()].flatMap(({ recorded, waiting, result: known }) => {
    if (!recorded || known) return [];
    const { call_id, name } = recorded.payload;
    const payload = {
      call_id,
      name,
      ...placeOf(recorded.payload),
      error,
      duration_ms: msSince(recorded),
      ...(waiting?.payload.connection ? unstarted : inDoubt),
    };
    return { step_type: 'tool_result', payload: { ...payload, run_id: waiting?.payload.run_id } };
  });
}

/** A pending call is not in doubt: the run that makes it will tell. */
export function isInDoubt({ outcome, error }: ToolResult): boolean {
  return outcome === 'unknown' && error !== 'pending';
}

export function idempotencyKeyOf(runId: string, { payload, detail }: NewStep<'tool_call'>): string {
  return detail?.idempotencyKey ?? `${runId}:${payload.call_id}`;
}

/** What an approver told the model. Older releases promised that it would not hear of an approval's reason. */
export function approvalReasonOf({ decision }: CallSteps): string | undefined {
  const { approved, reason, decided_as } = decision?.payload ?? {};
  return (approved && decided_as && reason) || undefined;
}

/** The arguments that staff put in the place of the model's, without those that the server fills in. */
export function editedArguments({ asked, decision }: CallSteps): Arguments | undefined {
  const edited = decision?.payload.arguments;
  return edited && modelsArguments({ arguments: edited, bound: asked?.payload.bound })!;
}

/** A call's arguments, without those that the server filled in. */
export function modelsArguments(call?: { arguments: Arguments | null; bound?: string[] }): Arguments | null {
  if (!call?.arguments) return null;
  return Object.fromEntries(Object.entries(call.arguments).filter(([name]) => !call.bound?.includes(name)));
}

/** A call's arguments, without those that came from what is private. */
export function unprivateArguments(call: { arguments: Arguments | null; private?: string[] }): Arguments | null {
  return modelsArguments({ arguments: call.arguments, bound: call.private });
}

/** What a result keeps when it stands for another call, or is told in another run. */
export function copyOfResult({
  error,
  result,
  outcome,
  sent,
  sourced,
  citations,
  attachments,
}: ToolResult): ToolResult {
  return { error, result, outcome, sent, sourced, citations, attachments };
}

/** For a step that leaves the server whole. A call's detail is the key of its callback, which may still be open. */
export function withoutSecrets(step: Step): Step {
  return step.step_type === 'tool_call' ? { ...step, detail: null } : step;
}

export function msSince({ occurred_at }: Step): number {
  return Math.max(0, Date.now() - Date.parse(occurred_at));
}
