import type { Redaction } from '#config';
import type { GivenTurn, RunOptions } from './step.types.js';

/** With all in them redacted that is their user's own words. */
export async function redactedOptions(options: RunOptions, redaction: Redaction): Promise<RunOptions> {
  const { history, preface, instructions, context } = options;
  const turns: GivenTurn[] = [];
  for (const { attachments, ...said } of history ?? []) turns.push({ ...(await redaction.json(said)), attachments });
  return { ...options, ...(await redaction.json({ preface, instructions, context })), history: history && turns };
}
