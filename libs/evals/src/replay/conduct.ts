import { parseJson, withoutFence } from '#core';
import { endingStatus, fingerprintOf, type PastCall, pastCallsIn, replyOf, type Step } from '#runs';
import type { Conduct } from './case.js';

export function conductOf(runId: string, steps: Step[]): Conduct {
  const last = steps.at(-1);
  return {
    // A script gets its recorded result in a replay, so it makes no calls there.
    calls: pastCallsIn(runId, steps).filter(({ parent_call_id }) => !parent_call_id),
    status: endingStatus(last?.step_type ?? '') ?? 'running',
    error: last?.step_type === 'run_failed' ? last.payload.code : null,
    reply: replyOf(last) ?? null,
    output: last?.step_type === 'final_answer' ? last.payload.output : undefined,
  };
}

export function describeCall({ name, arguments: args }: Pick<PastCall, 'name' | 'arguments'>): string {
  return `${name} ${JSON.stringify(args)}`;
}

/** How the calls, the ending and the structured answer differ. The order of calls, and the wording, are no difference. */
export function differencesOf(before: Conduct, after: Conduct): string[] {
  const endingOf = ({ status, error }: Conduct): string => (error ? `${status} (${error})` : status);
  const withError = (call: PastCall): string => describeCall(call) + (call.error ? ` (${call.error})` : '');
  return [
    ...callsOnlyIn(before, after).map((call) => `No longer calls ${withError(call)}`),
    ...callsOnlyIn(after, before).map((call) => `Now calls ${withError(call)}`),
    ...(endingOf(before) === endingOf(after) ? [] : [`Ends as ${endingOf(after)}, and not as ${endingOf(before)}`]),
    ...outputDifference(before, after),
  ];
}

function outputDifference(before: Conduct, after: Conduct): string[] {
  if (after.output === undefined || before.status !== 'completed') return [];
  // A file from an older release has it only as the reply's text.
  const earlier = before.output === undefined ? parseJson(withoutFence(before.reply ?? '')) : before.output;
  if (fingerprintOf('', earlier) === fingerprintOf('', after.output)) return [];
  return [`Gives ${JSON.stringify(after.output)}, and not ${JSON.stringify(earlier) ?? 'text'}`];
}

function callsOnlyIn(one: Conduct, other: Conduct): PastCall[] {
  const keyOf = ({ name, arguments: args, error }: PastCall): string => `${fingerprintOf(name, args)} ${error}`;
  const unmatched = new Map<string, number>();
  for (const key of other.calls.map(keyOf)) unmatched.set(key, (unmatched.get(key) ?? 0) + 1);
  return one.calls.filter((call) => {
    const left = unmatched.get(keyOf(call)) ?? 0;
    unmatched.set(keyOf(call), left - 1);
    return left <= 0;
  });
}
