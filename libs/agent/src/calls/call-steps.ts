// The steps that follow a call's `tool_call`.
import type { ToolResult, InnerRun, NewStep } from '#runs';
import type { SignInNeeded, ToolDefinition } from '#tools';
import type { CallState } from '../program.js';

/** `result` has been through `storedResult`. `starts` is the run of a background call, which begins with this step. */
export function resultStep(
  { id, name }: CallState,
  tool: ToolDefinition | undefined,
  { error, result, outcome, run_id, sent, sourced, citations, attachments, starts }: ToolResult & { starts?: InnerRun },
  durationMs = 0,
): NewStep<'tool_result'> {
  return {
    step_type: 'tool_result',
    payload: {
      call_id: id,
      name,
      result,
      error,
      duration_ms: Math.round(durationMs),
      outcome,
      run_id,
      sent,
      sourced,
      citations,
      attachments,
      knowledge: tool?.knowledge,
      visible: tool?.visible || undefined,
    },
    starts,
  };
}

export function waitingStep({ id, name }: CallState, tool: ToolDefinition, child?: InnerRun): NewStep<'waiting'> {
  const wait = tool.wait!;
  const expires_at = 'seconds' in wait ? new Date(Date.now() + wait.seconds * 1000).toISOString() : undefined;
  return {
    step_type: 'waiting',
    payload: { call_id: id, name, for: wait.for, run_id: child?.id, expires_at },
    starts: child,
  };
}

export function signInStep({ id, name }: CallState, { connection, url, seconds }: SignInNeeded): NewStep<'waiting'> {
  const expires_at = new Date(Date.now() + seconds * 1000).toISOString();
  return { step_type: 'waiting', payload: { call_id: id, name, for: 'sign_in', connection, url, expires_at } };
}
