import { countOf, fieldsOf } from './loose-json.js';
import type { Reply } from './model.types.js';

/** Reads the usage of either API. Undefined if it reports nothing. */
export function readUsage(reported: unknown): Reply['usage'] | undefined {
  const usage = fieldsOf(reported);
  const input = countOf(usage.prompt_tokens ?? usage.input_tokens);
  const details = fieldsOf(usage.completion_tokens_details ?? usage.output_tokens_details);
  const reasoning = countOf(details.reasoning_tokens);
  const written = countOf(usage.completion_tokens ?? usage.output_tokens);
  // Some providers count reasoning only in the total.
  const output = Math.max(written, reasoning, countOf(usage.total_tokens) - input);
  const inputDetails = fieldsOf(usage.prompt_tokens_details ?? usage.input_tokens_details);
  const cached = countOf(inputDetails.cached_tokens ?? usage.prompt_cache_hit_tokens);
  return input + output > 0 ? { input, cached, output, reasoning } : undefined;
}
