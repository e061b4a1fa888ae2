import type { JSONObject } from '@ai-sdk/provider';
import type { ReasoningEffort } from '#config';
import type { ImageLimits } from '../images.js';
import type { Allows } from '../refusals.js';

/** Anthropic takes 32 MB in all, of which the text needs some. */
export const CLAUDE_IMAGE_LIMITS: ImageLimits = { each: 5 * 1024 * 1024, inAll: 30_000_000 };

const LEAST_BUDGET = 1024;
const BUDGETS = { minimal: LEAST_BUDGET, low: 2048, medium: 8192, high: 16_384, xhigh: 24_576, max: 30_000 };

interface Thinking {
  options: JSONObject;
  /** The SDK adds a budget to this, so that the two together are the cap that was set. */
  answerTokens?: number;
}

/** Newer models take an effort, and older ones a budget of tokens. */
export function claudeThinking(effort: ReasoningEffort, outputCap: number | undefined, allows: Allows): Thinking {
  const none = { options: {}, answerTokens: outputCap };
  if (!allows('thinking', effort === 'none')) return none;
  if (allows('bound_thinking')) {
    const thinking = { type: 'adaptive', blockBinding: { prefixMismatchBehavior: 'drop_block' } };
    return { ...none, options: { thinking, effort: effort === 'none' || effort === 'minimal' ? 'low' : effort } };
  }
  if (effort === 'none') return { ...none, options: { thinking: { type: 'disabled' } } };
  if (!allows('thinking_after_calls')) return none;
  if (allows('adaptive_thinking', effort)) {
    return { ...none, options: { thinking: { type: 'adaptive' }, effort: effort === 'minimal' ? 'low' : effort } };
  }
  const budgetTokens = Math.min(BUDGETS[effort], Math.floor((outputCap ?? Infinity) / 2));
  if (budgetTokens < LEAST_BUDGET) return none;
  return {
    options: { thinking: { type: 'enabled', budgetTokens } },
    answerTokens: outputCap && outputCap - budgetTokens,
  };
}
