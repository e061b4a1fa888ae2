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
  repeated: refused('repeated'),
  assumed: refused('assumed'),
  unknown_tool: refused('unknown tool'),
  invalid_arguments: refused('invalid arguments'),
  denied: { tone: 'danger', icon: 'refused', label: 'Denied' },
  timeout: { tone: 'danger', icon: 'alert', label: 'Timed out' },
  cancelled: { tone: 'neutral', icon: 'stop', label: 'Cancelled' },
  outcome_unknown: { tone: 'warning', icon: 'question', label: 'Outcome unknown' },
};

export function outcomeOf({ step, result }: CallSpan): Outcome {
  const error = result?.payload.error;
  if (error) return ERRORS[error] ?? { tone: 'danger', icon: 'alert', label: 'Failed' };
  const unsourced = step.payload.provenance?.filter(({ source }) => !source).length;
  return unsourced
    ? { tone: 'warning', icon: 'alert', label: `${unsourced} unsourced` }
    : { tone: 'good', icon: 'tool' };
}

export function inFull({ label, reason }: Outcome): string | undefined {
  return reason ? `${label}: ${reason}` : label;
}
