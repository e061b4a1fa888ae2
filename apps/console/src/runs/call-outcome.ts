import type { IconName } from '../ui/icon.js';
import type { CallSpan } from './spans.js';
import type { Tone } from './status.js';

export interface Outcome {
  tone: Tone;
  icon: IconName;
  /** Set if there is anything to remark on. */
  label?: string;
}

const refused = (label: string): Outcome => ({ tone: 'danger', icon: 'refused', label });

const ERRORS: Record<string, Outcome> = {
  ungrounded: refused('Refused: no source'),
  assumed: refused('Refused: assumed'),
  unknown_tool: refused('Refused: unknown tool'),
  invalid_arguments: refused('Refused: invalid arguments'),
  denied: refused('Denied'),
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
