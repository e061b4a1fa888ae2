import type { ReactNode } from 'react';
import type { RunSummary } from '../api/types.js';
import { Link } from '../routing/link.js';
import { FeedbackBadge } from '../runs/status-badge.js';
import { traceOfAnyRun } from '../sessions/open-session.js';
import { formatCost, formatTime } from '../ui/format.js';

/** What is known of a run besides its steps. */
export function RunFacts({ run, timeSpent }: { run?: RunSummary; timeSpent?: string }): ReactNode {
  return (
    <div className="run-facts faint">
      {run && <time dateTime={run.created_at}>{formatTime(run.created_at)}</time>}
      {timeSpent && <span>{timeSpent}</span>}
      {run?.agent_version && (
        <span>
          Version <code>{run.agent_version.slice(0, 8)}</code>
        </span>
      )}
      {run?.variant && (
        <span>
          Variant <bdi>{run.variant}</bdi>
        </span>
      )}
      {run?.cost_usd ? <span>{formatCost(run.cost_usd)}</span> : null}
      {run?.parent_run_id && <Link to={traceOfAnyRun(run.parent_run_id)}>Parent run</Link>}
      {run?.feedback && (
        <span className="plain">
          <FeedbackBadge feedback={run.feedback} /> <bdi>{run.feedback.comment}</bdi>
        </span>
      )}
      {run?.staff_feedback && (
        <span className="plain">
          <FeedbackBadge feedback={run.staff_feedback} byStaff /> <bdi>{run.staff_feedback.comment}</bdi>
        </span>
      )}
    </div>
  );
}
