// The steps that follow a call's `tool_call`.
import { type CallPlace, type InnerRun, isMadeByCode, type NewStep, placeOf, type ToolResult } from '#runs';
import type { SignInNeeded, ToolDefinition } from '#tools';
import type { CallState } from '../program.js';

export function identityOf(call: CallState): { call_id: string; name: string } & CallPlace {
  return { call_id: call.id, name: call.name, ...(isMadeByCode(call) && placeOf(call)) };
}

/** `result` has been through `storedResult`. `starts` is the run of a background call, which begins with this step. */
export function resultStep(
  call: CallState,
  tool: ToolDefinition | undefined,
  {
    error,
    code,
    result,
    outcome,
    run_id,
    sent,
    sourced,
    citations,
    attachments,
    starts,
  }: ToolResult & { starts?: InnerRun },
  durationMs = 0,
): NewStep<'tool_result'> {
  return {
    step_type: 'tool_result',
    payload: {
      ...identityOf(call),
      result,
      error,
      code,
      duration_ms: Math.round(durationMs),
      outcome,
      run_id,
      sent,
      sourced,
      citations,
      attachments,
      vouches: tool?.vouches,
      knowledge: tool?.knowledge,
      visible: tool?.visible || undefined,
    },
    starts,
  };
}

export function waitingStep(call: CallState, tool: ToolDefinition, child?: InnerRun): NewStep<'waiting'> {
  const wait = tool.wait!;
  const expires_at = 'seconds' in wait ? new Date(Date.now() + wait.seconds * 1000).toISOString() : undefined;
  return {
    step_type: 'waiting',
    payload: { ...identityOf(call), for: wait.for, run_id: child?.id, expires_at },
    starts: child,
  };
}

export function signInStep(call: CallState, { connection, url, seconds }: SignInNeeded): NewStep<'waiting'> {
  const expires_at = new Date(Date.now() + seconds * 1000).toISOString();
  return { step_type: 'waiting', payload: { ...identityOf(call), for: 'sign_in', connection, url, expires_at } };
}
