import type { CallOutcome } from './step.types.js';

/** What the model is told when nobody can know whether a call had its effect. */
export const MAY_HAVE_ACTED = 'The tool may have acted, so check before you repeat the call.';

/** Whether nobody can know if a call had its effect. A failure says so in its text, since only its tool can tell. */
export function isInDoubt({ error, result }: CallOutcome): boolean {
  return error === 'outcome_unknown' || error === 'timeout' || (error === 'failed' && result.includes(MAY_HAVE_ACTED));
}
