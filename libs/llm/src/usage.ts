import { estimateTokens } from '#core';
import { countOf, fieldsOf } from './loose-json.js';
import { IMAGE_TOKENS, type ModelRequest, type Usage } from './model.types.js';

export const NO_USAGE: Usage = Object.freeze({ input: 0, cached: 0, cacheWrite: 0, output: 0, reasoning: 0 });

/** Reads the usage of either API. Undefined if it reports nothing. */
export function readUsage(reported: unknown): Usage | undefined {
  const usage = fieldsOf(reported);
  const input = countOf(usage.prompt_tokens ?? usage.input_tokens);
  const details = fieldsOf(usage.completion_tokens_details ?? usage.output_tokens_details);
  const reasoning = countOf(details.reasoning_tokens);
  const written = countOf(usage.completion_tokens ?? usage.output_tokens);
  // Some providers count reasoning only in the total.
  const output = Math.max(written, reasoning, countOf(usage.total_tokens) - input);
  const inputDetails = fieldsOf(usage.prompt_tokens_details ?? usage.input_tokens_details);
  const cached = countOf(inputDetails.cached_tokens ?? usage.prompt_cache_hit_tokens);
  const cacheWrite = countOf(inputDetails.cache_write_tokens);
  return input + output > 0 ? { input, cached, cacheWrite, output, reasoning } : undefined;
}

export function estimateInput({ messages, tools }: ModelRequest): number {
  let input = tools.length ? estimateTokens(JSON.stringify(tools)) : 0;
  for (const message of messages) {
    input += estimateTokens(message.content);
    if (message.role === 'user') input += (message.images?.length ?? 0) * IMAGE_TOKENS;
    if (message.role !== 'assistant') continue;
    for (const call of message.calls) input += estimateTokens(call.name + call.arguments);
  }
  return input;
}
