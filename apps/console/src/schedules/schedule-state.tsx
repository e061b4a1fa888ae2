import type { ReactNode } from 'react';
import type { Schedule } from '../api/types.js';
import { StatusBadge } from '../runs/status-badge.js';
import { useWorkspace } from '../shell/workspace.js';
import { formatTime } from '../ui/format.js';

const SKIPS: Record<NonNullable<Schedule['skipped']>, string> = {
  busy: 'Its latest time was skipped, since the run before had not ended.',
  agent_removed: 'Its latest time was skipped, since its agent was not in the config file.',
  session_deleted: 'Its latest time was skipped, since its session has been deleted.',
  budget_exceeded: "Its latest time was skipped, since its tenant's budget was spent.",
};

/** Why it sent nothing, or will send nothing. */
export function Problem({ schedule: { skipped, agent, next_at } }: { schedule: Schedule }): ReactNode {
  const isAgentGone = !useWorkspace().agents.some(({ name }) => name === agent);
  const willBeSkipped = isAgentGone && next_at && 'Its agent is not in the config file, so it will be skipped.';
  const problem = willBeSkipped || (skipped && SKIPS[skipped]);
  return problem && <span className="problem plain">{problem}</span>;
}

/** What came of its latest time. */
export function Outcome({ schedule: { skipped, last_run_status } }: { schedule: Schedule }): ReactNode {
  if (skipped) return <span className="badge danger">Skipped</span>;
  return last_run_status && <StatusBadge status={last_run_status} />;
}

export function NextTimes({ schedule: { paused, next_times } }: { schedule: Schedule }): ReactNode {
  if (paused) return <span className="badge warning">Paused</span>;
  if (!next_times.length) return <span className="faint">No more times</span>;
  return next_times.map((time, index) => (
    <div key={time} className={index ? 'faint' : undefined}>
      <time dateTime={time}>{formatTime(time)}</time>
    </div>
  ));
}
