import { type CallOutcome, fingerprintOf, type PastCall } from '#runs';
import { shorten } from '#text';
import type { ToolDefinition } from '#tools';

/** The share of the context budget that the whole note may take. */
const NOTE_SHARE = 1 / 5;
const LONGEST_CALL_TOKENS = 500;

/** The effects of the runs that this one replaces. They are not undone, so they are never caused again. */
export class DoneBefore {
  private readonly calls = new Map<string, PastCall>();

  constructor(replacedCalls: PastCall[], tools: ToolDefinition[]) {
    const harmless = new Set(tools.filter(({ idempotent }) => idempotent).map(({ name }) => name));
    for (const call of replacedCalls) {
      const fingerprint = fingerprintOf(call.name, call.arguments);
      // A background call's outcome is worth more than a later word that it is pending.
      const isNews = !this.calls.has(fingerprint) || call.error !== 'pending';
      if (isNews && !harmless.has(call.name)) this.calls.set(fingerprint, call);
    }
  }

  /** The recorded result of an identical call. */
  outcomeOf(name: string, modelsArguments: unknown): CallOutcome | undefined {
    const call = this.calls.size ? this.calls.get(fingerprintOf(name, modelsArguments)) : undefined;
    return call && { error: call.error, result: call.result, sent: call.sent, sourced: call.sourced };
  }

  /** What the model is told. */
  note(budget: number): string | undefined {
    if (!this.calls.size) return undefined;
    const lines = [...this.calls.values()].map(({ name, arguments: args, result }) =>
      shorten(`- ${name} with ${JSON.stringify(args)} gave: ${JSON.stringify(result)}`, LONGEST_CALL_TOKENS),
    );
    const heading =
      'You made these calls for an earlier version of this message. They were not undone, so do not do the same again:';
    return shorten([heading, ...lines].join('\n'), budget * NOTE_SHARE);
  }
}
