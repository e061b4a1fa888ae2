import type { Receipt } from '../api/types.js';
import type { IconName } from '../ui/icon.js';
import type { CallSpan } from './spans.js';
import type { Tone } from './status.js';

export interface Outcome {
  tone: Tone;
  icon: IconName;
  /** Set if there is anything to remark on. */
  label?: string;
  /** Why the call was not run. */
  reason?: string;
}

const refused = (reason: string): Outcome => ({ tone: 'danger', icon: 'refused', label: 'Refused', reason });

const ERRORS: Record<string, Outcome> = {
  ungrounded: refused('no source'),
  untrusted_source: refused('untrusted source'),
  refused: refused('by a hook'),
  repeated: refused('repeated'),
  assumed: refused('assumed'),
  unknown_tool: refused('unknown tool'),
  invalid_arguments: refused('invalid arguments'),
  denied: { tone: 'danger', icon: 'refused', label: 'Denied' },
  timeout: { tone: 'danger', icon: 'alert', label: 'Timed out' },
  cancelled: { tone: 'neutral', icon: 'stop', label: 'Cancelled' },
  pending: { tone: 'accent', icon: 'clock', label: 'In the background' },
  outcome_unknown: { tone: 'warning', icon: 'question', label: 'Outcome unknown' },
};

export const AWAITED = {
  client: 'the app',
  callback: 'a callback',
  agent: 'an agent',
  sign_in: 'a sign-in',
  sleep: 'its time',
};

/** Such as "2 unsourced", if any is. */
export function unsourcedIn(receipts: Receipt[] = []): string | undefined {
  const count = receipts.filter(({ source }) => !source).length;
  return count ? `${count} unsourced` : undefined;
}

export function outcomeOf({ step, waiting, result }: CallSpan): Outcome {
  const error = result?.payload.error;
  if (error) return ERRORS[error] ?? { tone: 'danger', icon: 'alert', label: 'Failed' };
  if (waiting && !result) return { tone: 'warning', icon: 'clock', label: `Waits for ${AWAITED[waiting.payload.for]}` };
  const label = unsourcedIn(step.payload.provenance);
  return label ? { tone: 'warning', icon: 'alert', label } : { tone: 'good', icon: 'tool' };
}

export function inFull({ label, reason }: Outcome): string | undefined {
  return reason ? `${label}: ${reason}` : label;
}
