import { MAY_HAVE_ACTED } from './may-have-acted.js';
import type { NewStep, Step } from './step.types.js';

/** A result for every call that has none, since a run may not end with one open. */
export function closeOpenCalls(
  steps: readonly Step[],
  error: 'cancelled' | 'timeout' | 'outcome_unknown',
): NewStep<'tool_result'>[] {
  const open = new Map<string, Step<'tool_call'>>();
  for (const step of steps) {
    if (step.step_type === 'tool_call') open.set(step.payload.call_id, step);
    if (step.step_type === 'tool_result') open.delete(step.payload.call_id);
  }
  const cause = { cancelled: 'was cancelled', timeout: 'ran out of time', outcome_unknown: 'failed' }[error];
  const result = `The run ${cause} before this call finished. ${MAY_HAVE_ACTED}`;
  return [...open.values()].map(({ payload: { call_id, name }, occurred_at }) => ({
    step_type: 'tool_result',
    payload: { call_id, name, result, error, duration_ms: Math.max(0, Date.now() - Date.parse(occurred_at)) },
  }));
}
