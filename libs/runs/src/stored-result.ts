import type { Config, ModelChoice } from '#config';
import { BYTES_PER_TOKEN, parseJson, shorten } from '#core';
import { type CallPlace, isMadeByCode } from './calls.js';
import type { SentResult, ToolResult } from './step.types.js';

/** The share of the context budget that one result may take. */
const RESULT_SHARE = 1 / 4;

export const MAX_WHOLE_RESULT_BYTES = 1024 * 1024;

/** A tool's result as it is stored and given to the model, or to the code that made its `call`. `choice` is the run's spec, or its agent. */
export function storedResult(result: string, config: Config, choice: ModelChoice = {}, call: CallPlace = {}): string {
  const text = config.withoutSecrets(result);
  if (!isMadeByCode(call)) return shorten(text, config.settingsOf(choice).contextTokens * RESULT_SHARE);
  return Buffer.byteLength(text) > MAX_WHOLE_RESULT_BYTES
    ? shorten(text, MAX_WHOLE_RESULT_BYTES / BYTES_PER_TOKEN)
    : text;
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
