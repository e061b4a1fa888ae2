import type { Config, ModelChoice } from '#config';
import { shorten } from '#core';

/** The share of the context budget that one result may take. */
const RESULT_SHARE = 1 / 4;

/** A tool's result as it is stored and given to the model. `choice` is the run's spec, or its agent. */
export function storedResult(result: string, config: Config, choice: ModelChoice = {}): string {
  return shorten(config.redact(result), config.settingsOf(choice).contextTokens * RESULT_SHARE);
}
