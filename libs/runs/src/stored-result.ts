import type { Config } from '#config';
import { shorten } from '#text';

/** The share of the context budget that one result may take. */
const RESULT_SHARE = 1 / 4;

/** A tool's result as it is stored and given to the model. */
export function storedResult(result: string, config: Config): string {
  return shorten(config.redact(result), config.env.CONTEXT_TOKENS * RESULT_SHARE);
}
