import type { Config, ModelChoice } from '#config';
import { parseJson, shorten } from '#core';
import { type CallPlace, isMadeByCode } from './calls.js';
import type { SentResult, ToolResult } from './step.types.js';

/** The share of the context budget that one result may take. */
const RESULT_SHARE = 1 / 4;

export const MAX_WHOLE_RESULT_BYTES = 1024 * 1024;

export function tokensForResult(contextTokens: number): number {
  return contextTokens * RESULT_SHARE;
}

/** A tool's text as a model gets it. `choice` is the run's spec, or its agent. */
export function shownResult(text: string, config: Config, choice: ModelChoice = {}): string {
  return shorten(config.withoutSecrets(text), tokensForResult(config.settingsOf(choice).contextTokens));
}

/** A tool's result as it is stored and given to the model, or to the code that made its `call`. */
export function storedResult<Result extends ToolResult>(
  given: Result,
  config: Config,
  choice: ModelChoice,
  call: CallPlace = {},
): Result {
  if (!isMadeByCode(call)) return { ...given, result: shownResult(given.result, config, choice) };
  const result = config.withoutSecrets(given.result);
  if (Buffer.byteLength(result) <= MAX_WHOLE_RESULT_BYTES) return { ...given, result };
  // Code would take a cut result for the whole.
  return given.error
    ? { ...given, result: shownResult(result, config, choice) }
    : { ...given, error: 'failed', result: 'The call was made, but its result is over 1 MB.' };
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
