// What the model is told of values that lack a source.
import { shorten } from '#core';
import type { ToolResult, Receipt } from '#runs';
import type { GuardedValue } from './guarded-values.js';

const MOST_NAMED = 10;
const NAME_TOKENS = 100;

/** A list of bounded length, for a sentence. */
export function nameValues(values: string[]): string {
  const distinct = [...new Set(values)];
  const named = distinct.slice(0, MOST_NAMED).map((value) => shorten(value, NAME_TOKENS));
  const others = distinct.length - named.length;
  return `${named.join(', ')}${others ? ` and ${others} more` : ''}`;
}

/** What a `verified` session tells the model, if any value has no source. */
export function refuseUnsourced(receipts: Receipt[]): ToolResult | undefined {
  const unsourced = receipts.filter(({ source }) => !source).map(({ value, path }) => `${value} (at ${path})`);
  if (!unsourced.length) return undefined;
  return {
    error: 'ungrounded',
    outcome: 'none',
    result:
      `Refused, so the tool did not run. No message or tool result holds ${nameValues(unsourced)}. ` +
      'Look the value up with a tool, calculate it with a tool from values that you were given, or ask the user.',
  };
}

export function refuseUntrusted(untrusted: GuardedValue[]): ToolResult | undefined {
  if (!untrusted.length) return undefined;
  const named = untrusted.map(
    ({ path, value, allowed }) => `${path} must come from ${allowed.join(' or ')}, unlike ${value}`,
  );
  return {
    error: 'untrusted_source',
    outcome: 'none',
    result:
      `Refused, so the tool did not run: ${nameValues(named)}. A tool is no source for what you sent to it. ` +
      'Copy the value exactly from such a source, or ask the user to give it.',
  };
}

export function refuseTooMany(most: number): ToolResult {
  return {
    error: 'untrusted_source',
    outcome: 'none',
    result: `Refused, so the tool did not run: one call may hold at most ${most} values whose sources must be checked.`,
  };
}
