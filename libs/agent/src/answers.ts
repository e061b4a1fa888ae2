// Receipts on what the model says to the user, and the check of a verified agent's replies.
import type { Reply } from '#llm';
import { nameValues, type RunProvenance } from '#provenance';
import type { Ending, StepPayloads } from '#runs';
import type { Brief } from './ports.js';
import { questionIn } from './questions.js';

export interface CheckedReply {
  shown: Pick<StepPayloads['llm_call'], 'content' | 'withheld' | 'unsourced'>;
  /** The values to name to the model, if the reply goes back to it. */
  ungrounded?: string;
}

export async function withReceipts(ending: Ending, { run }: Brief, provenance: RunProvenance): Promise<Ending> {
  // A background call's answer is its tool's result.
  if (ending.step_type === 'final_answer' && run.trigger !== 'background') {
    const { payload } = ending;
    return { ...ending, payload: { ...payload, provenance: await provenance.traceAnswer(payload.content) } };
  }
  if (ending.step_type === 'needs_input' && run.agent !== null) {
    const { question } = ending.payload;
    return { ...ending, payload: { question, provenance: await provenance.traceAnswer(question) } };
  }
  return ending;
}

/** Whether a reply is shown only once it has passed its checks, so that a customer never reads one that goes back. */
export function holdsReplies({ spec, run }: Brief): boolean {
  return spec.answers === 'verified' || (run.agent !== null && spec.outputSchema !== undefined);
}

/**
 * An answer or a question with an unsourced value goes back to the model. Text beside calls is only withheld, since
 * those calls may be about to look the value up. `isRejected` says that the reply goes back for another reason.
 */
export async function checkReply(
  { content, calls }: Reply,
  isRejected: boolean,
  { spec }: Brief,
  provenance: RunProvenance,
): Promise<CheckedReply> {
  if (spec.answers !== 'verified') return { shown: isRejected ? { content: '', withheld: content } : { content } };
  const unsourcedIn = async (text: string): Promise<string[]> =>
    (await provenance.traceDraft(text)).flatMap(({ value, source }) => (source ? [] : value));
  const inContent = await unsourcedIn(content);
  const questions = spec.askUser ? calls.flatMap((call) => questionIn(call) ?? []) : [];
  const inQuestions = await unsourcedIn(questions.join('\n'));
  const unsourced = [...new Set([...inContent, ...inQuestions])];
  if (!unsourced.length && !isRejected) return { shown: { content } };
  const goesBack = !isRejected && (!calls.length || inQuestions.length > 0);
  return {
    shown: { content: '', withheld: content, unsourced },
    ungrounded: goesBack ? nameValues(unsourced) : undefined,
  };
}

export function askForSources(ungrounded: string): string {
  return (
    `The user was not shown that, because no message or tool result holds ${ungrounded}. ` +
    'Look each value up, calculate it with a tool, or leave it out. Then write to the user again, without mentioning this.'
  );
}
