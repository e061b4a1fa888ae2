import { type ReactNode, useCallback } from 'react';
import { api } from '../api/client.js';
import { useLoad, usePolling } from '../api/use-load.js';
import { Link } from '../routing/link.js';
import { timelineOf } from '../runs/spans.js';
import { StatusBadge } from '../runs/status-badge.js';
import { hasEnded } from '../runs/status.js';
import { traceOfAnyRun } from '../sessions/open-session.js';
import { formatTimeOfDay } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Busy, Failure } from '../ui/states.js';
import { Part } from './parts.js';
import { rowOf } from './rows.js';

const MOST_STEPS = 60;

/** The first steps of a child run or a background call, each of which leads to that run's own trace. */
export function InnerRun({ runId }: { runId: string }): ReactNode {
  const { data, error, reload } = useLoad(
    useCallback(async () => {
      // The status first, so that the steps of a run that has ended are all there.
      const run = await api.runs.get(runId);
      return { run, steps: (await api.runs.steps(runId, { limit: MOST_STEPS })).items };
    }, [runId]),
  );
  usePolling(reload, data !== undefined && !hasEnded(data.run.status));
  if (!data) return error ? <Failure error={error} retry={reload} /> : <Busy />;
  const { run, steps } = data;
  return (
    <Part title={run.trigger === 'agent' ? 'Child run' : 'Background call'}>
      <div className="inner-run card">
        <Link to={traceOfAnyRun(runId)}>
          <b className="clipped">Open the run{run.trigger === 'agent' && ` of ${run.agent}`}</b>
          <StatusBadge status={run.status} />
          <Icon name="chevron" />
        </Link>
        {timelineOf(steps, run.created_at)
          .spans.map(rowOf)
          .map(({ seq, tone, icon, title, note, duration, at }) => (
            <Link key={seq} className={tone} to={traceOfAnyRun(runId, seq)}>
              <small>{at && formatTimeOfDay(at)}</small>
              <Icon name={icon} />
              <span className="clipped">
                {title} <small>{note}</small>
              </span>
              <small>{duration}</small>
            </Link>
          ))}
      </div>
    </Part>
  );
}
