// What an inner run's journal tells the run above it.
import { approvalReasonOf, callsOf, copyOfResult, MAY_HAVE_ACTED, modelsArguments, tokensSpent } from '../calls.js';
import {
  type BackgroundCall,
  type Ending,
  filesOf,
  type PastCall,
  replyOf,
  type Step,
  type ToolResult,
} from '../step.types.js';

export function outcomeOfChild(run_id: string, steps: readonly Step[]): ToolResult {
  return { ...resultOf(steps.at(-1) as Ending), run_id, tokens_used: tokensSpent(steps) };
}

export function outcomeOfBackground(run_id: string, { id, name }: BackgroundCall, journal: readonly Step[]): PastCall {
  const steps = callsOf(journal).get(id) ?? {};
  const { asked, recorded, result } = steps;
  const call = { name, run_id, call_id: id, arguments: modelsArguments((recorded ?? asked)?.payload) };
  if (!result) return { ...call, error: 'cancelled', result: 'The call was stopped before it ran.', outcome: 'none' };
  const edited_at = steps.decision?.payload.arguments && steps.decision.seq;
  return { ...call, seq: result.seq, edited_at, ...copyOfResult(result.payload), reason: approvalReasonOf(steps) };
}

/** The message of the run that tells the model. It says nothing of the outcome, since customers can read it. */
export function noticeOf({ name, run_id }: PastCall): string {
  return `The background call of ${name} has ended (run ${run_id}).`;
}

function resultOf(ending: Ending): ToolResult {
  const reply = replyOf(ending);
  if (reply !== undefined) {
    const citations = ending.step_type === 'final_answer' ? ending.payload.citations : undefined;
    const attachments = filesOf(ending);
    const is_question = ending.step_type === 'needs_input' || undefined;
    return {
      error: null,
      result: reply,
      outcome: 'done',
      is_question,
      sourced: sourcedValuesIn(ending),
      citations,
      attachments,
    };
  }
  const cause = ending.step_type === 'run_failed' ? `failed (${ending.payload.code})` : 'was cancelled';
  return { error: 'failed', result: `The agent's run ${cause}. ${MAY_HAVE_ACTED}`, outcome: 'unknown' };
}

function sourcedValuesIn({ payload }: Ending): string[] {
  const receipts = ('provenance' in payload && payload.provenance) || [];
  return [...new Set(receipts.flatMap(({ value, source }) => (source ? (source.text ?? value) : [])))];
}
