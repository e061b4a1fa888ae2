import type { CallToolResult } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { GET_RUN } from '#config';
import { type AwaitedSignIn, RUN_STATUSES, type RunStatus, type ShownStatus } from '#runs';

export const outcomeSchema = z.object({
  status: z.enum(RUN_STATUSES),
  session_id: z.string(),
  run_id: z.string(),
  text: z.string().describe('The answer, or what the run waits for.'),
  output: z.unknown().describe('The answer as JSON, if the agent has a schema for it, and otherwise null.'),
});

const UNFINISHED: Partial<Record<RunStatus, string>> = {
  needs_approval: 'It waits for an approval.',
  waiting: 'It is waiting.',
};

/** A run, as its caller may see it, as a tool's result. */
export function resultOf(run: ShownStatus, signIns: AwaitedSignIn[]): CallToolResult {
  const { status, session_id, run_id, output } = run;
  const text = textOf(run, signIns);
  return {
    content: [{ type: 'text', text }],
    // Some clients give their model only this.
    structuredContent: { status, session_id, run_id, text, output },
    isError: status === 'failed' || status === 'cancelled',
  };
}

export function errorOf({ code, message }: { code: string; message: string }): CallToolResult {
  return { content: [{ type: 'text', text: `${code}: ${message}` }], isError: true };
}

function textOf(
  { status, run_id, final_answer, question, error, completed_at }: ShownStatus,
  signIns: AwaitedSignIn[],
): string {
  if (error) return `${error.code}: ${error.message}`;
  if (status === 'cancelled') return 'The run was cancelled.';
  if (completed_at) return final_answer ?? question ?? 'Staff have this conversation, and have been given the message.';
  const connections = signIns.map(({ connection }) => connection).join(' and ');
  const state = connections
    ? `It waits for its user to sign in to ${connections}, in the app that this agent belongs to.`
    : UNFINISHED[status];
  return `The run has not ended. ${state ?? 'It is under way.'} Call ${GET_RUN} with the run_id ${run_id} later.`;
}
