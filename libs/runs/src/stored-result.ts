import type { Config, ModelChoice } from '#config';
import { parseJson, shorten } from '#core';
import type { SentResult, ToolResult } from './step.types.js';

/** The share of the context budget that one result may take. */
const RESULT_SHARE = 1 / 4;

/** A tool's result as it is stored and given to the model. `choice` is the run's spec, or its agent. */
export function storedResult(result: string, config: Config, choice: ModelChoice = {}): string {
  return shorten(config.withoutSecrets(result), config.settingsOf(choice).contextTokens * RESULT_SHARE);
}

/** The same result with other words, for the page that sent it too. */
export function withText<Result extends ToolResult>(given: Result, result: string): Result {
  if (result === given.result) return given;
  return { ...given, result, sent: given.sent && sentAs(given.sent, result) };
}

function sentAs(sent: SentResult, text: string): SentResult {
  if ('error' in sent) return { error: text };
  return { result: (typeof sent.result === 'string' ? undefined : parseJson(text)) ?? text };
}
