import type { RunStatus, Step } from '../api/types.js';

const ENDINGS = {
  final_answer: 'completed',
  needs_input: 'needs_input',
  run_failed: 'failed',
  run_cancelled: 'cancelled',
} as const;

export type Ending = Step<keyof typeof ENDINGS>;
export type Tone = 'neutral' | 'accent' | 'good' | 'warning' | 'danger';

export const STATUSES: Record<RunStatus, { label: string; tone: Tone }> = {
  queued: { label: 'Queued', tone: 'neutral' },
  running: { label: 'Running', tone: 'accent' },
  needs_approval: { label: 'Needs approval', tone: 'warning' },
  waiting: { label: 'Waiting', tone: 'warning' },
  completed: { label: 'Completed', tone: 'good' },
  needs_input: { label: 'Asked a question', tone: 'accent' },
  failed: { label: 'Failed', tone: 'danger' },
  cancelled: { label: 'Cancelled', tone: 'neutral' },
};

export function hasEnded(status: RunStatus): boolean {
  return Object.values<RunStatus>(ENDINGS).includes(status);
}

export function endingOf(steps: Step[]): Ending | undefined {
  const last = steps.at(-1);
  return last && last.step_type in ENDINGS ? (last as Ending) : undefined;
}

export function statusAfter({ step_type }: Ending): RunStatus {
  return ENDINGS[step_type];
}
