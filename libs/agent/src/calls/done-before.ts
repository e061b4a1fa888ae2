import { shorten } from '#core';
import { copyOfResult, type ToolResult, fingerprintOf, type PastCall } from '#runs';
import type { ToolDefinition } from '#tools';
import { countedNames } from './counted-names.js';

/** The share of the context budget that the whole note may take. */
const NOTE_SHARE = 1 / 5;
const LONGEST_CALL_TOKENS = 500;

const DONE =
  'You made these calls for an earlier version of this message. They were not undone, so do not do the same again:';
const ENDED = 'These calls were pending, and have ended:';

/** The effects of the runs that this one replaces. They are not undone, so they are never caused again. */
export class DoneBefore {
  private readonly calls = new Map<string, PastCall>();
  /** They had no effect, but the conversation still says that they are pending. */
  private readonly ended: PastCall[] = [];

  constructor(replacedCalls: PastCall[], tools: ToolDefinition[]) {
    const harmless = new Set(tools.filter(({ idempotent }) => idempotent).map(({ name }) => name));
    for (const call of replacedCalls) {
      if (call.outcome !== 'none' && !harmless.has(call.name)) this.keep(call);
      else if (call.is_awaited) this.ended.push(call);
    }
  }

  /** The results that the model is told of. A child's answer is not among them: it may quote a replaced message. */
  get sources(): PastCall[] {
    return [...this.calls.values(), ...this.ended].filter(({ sourced }) => !sourced);
  }

  /** The recorded result of an identical call. */
  resultOf(name: string, modelsArguments: unknown): ToolResult | undefined {
    const call = this.calls.size ? this.calls.get(fingerprintOf(name, modelsArguments)) : undefined;
    return call && { ...copyOfResult(call), sourced: call.sourced && [] };
  }

  /** What the model is told. */
  notes(budget: number): string[] {
    const lines = [...listOf(DONE, [...this.calls.values()]), ...listOf(ENDED, this.ended)];
    return lines.length ? [shorten(lines.join('\n'), budget * NOTE_SHARE)] : [];
  }

  private keep(call: PastCall): void {
    const fingerprint = fingerprintOf(call.name, call.arguments);
    // A background call's outcome is worth more than a later word that it is pending.
    if (!this.calls.has(fingerprint) || call.error !== 'pending') this.calls.set(fingerprint, call);
  }
}

function listOf(heading: string, calls: PastCall[]): string[] {
  const lines = calls
    .filter(({ parent_call_id }) => !parent_call_id)
    .map(({ name, arguments: args, result }) =>
      shorten(`- ${name} with ${JSON.stringify(args)} gave: ${JSON.stringify(result)}`, LONGEST_CALL_TOKENS),
    );
  // No model gets the results of a script's calls.
  const ofScripts = calls.flatMap(({ name, parent_call_id }) => (parent_call_id ? name : []));
  if (ofScripts.length) lines.unshift(`- In scripts: ${countedNames(ofScripts)}`);
  return lines.length ? [heading, ...lines] : [];
}
