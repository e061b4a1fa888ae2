import type { Redaction } from '#config';
import type { Submission } from './run-submitter.js';
import type { GivenTurn } from './step.types.js';

/** All of a submission that is its user's own words. */
export async function redactedSubmission(submission: Submission, redaction: Redaction): Promise<Submission> {
  const { history, preface, instructions, context } = submission.options;
  const [message, ofOptions] = await redaction.json([submission.message, { preface, instructions, context }] as const);
  const turns: GivenTurn[] = [];
  for (const { attachments, ...said } of history ?? []) turns.push({ ...(await redaction.json(said)), attachments });
  return { ...submission, message, options: { ...submission.options, ...ofOptions, history: history && turns } };
}
