import './trace.css';
import { type ReactNode, useCallback, useEffect, useMemo } from 'react';
import { api } from '../api/client.js';
import type { RunSummary } from '../api/types.js';
import { useLoad } from '../api/use-load.js';
import { navigate } from '../routing/route.js';
import { StatusBadge } from '../runs/status-badge.js';
import { type RunView, useRun } from '../runs/use-run.js';
import { useSession } from '../sessions/open-session.js';
import { CopyButton } from '../ui/copy-button.js';
import { formatCount } from '../ui/format.js';
import { IconButton } from '../ui/icon.js';
import { Busy, Failure } from '../ui/states.js';
import { useReturnFocus } from '../ui/use-return-focus.js';
import { RowDetail } from './row-detail.js';
import { covers, draftRow, messageRow, type Row, rowsOf } from './rows.js';
import { RunFacts } from './run-facts.js';
import { Timeline } from './timeline.js';
import { lengthOf } from './wall-time.js';

export function TracePanel({ runId, onClose }: { runId: string; onClose: () => void }): ReactNode {
  const view = useRun(runId);
  const { steps, ending, tokens, elapsed, error } = view;
  const run = useStatus(runId, ending !== undefined);
  const submittedAt = (useSession().runs.find(({ id }) => id === runId) ?? run)?.created_at;
  const length = ending && submittedAt ? lengthOf(submittedAt, ending, elapsed) : undefined;
  useReturnFocus();
  return (
    <aside className="trace" aria-label="Trace" onKeyDown={({ key }) => key === 'Escape' && onClose()}>
      <header className="bar">
        <h2>Trace</h2>
        {steps && <StatusBadge status={view.status} />}
        <span className="totals clipped faint">
          {length && `${length.whole} · `}
          {steps && `${formatCount(steps.length, 'step')} · ${formatCount(tokens, 'token')}`}
        </span>
        <CopyButton text={runId} label="Copy the run's id" />
        <IconButton icon="close" label="Close the trace" onClick={onClose} />
      </header>
      <RunFacts run={run} timeSpent={length?.parts} />
      {steps ? (
        <Steps runId={runId} view={view} submittedAt={submittedAt} />
      ) : (
        <div className="centred">{error ? <Failure error={error} /> : <Busy />}</div>
      )}
    </aside>
  );
}

/** Loaded again once the run has ended, for its cost. */
function useStatus(runId: string, hasEnded: boolean): RunSummary | undefined {
  const { data: run, reload } = useLoad(useCallback(() => api.runs.get(runId), [runId]));
  const isOutdated = hasEnded && run?.completed_at === null;
  useEffect(() => void (isOutdated && reload()), [isOutdated, reload]);
  return run;
}

function Steps({ runId, view, submittedAt }: { runId: string; view: RunView; submittedAt?: string }): ReactNode {
  const { route } = useSession();
  const { spans, elapsed, isThinking } = view;
  const nextSeq = (view.steps?.length ?? 0) + 1;
  const rows = useMemo(
    () => [messageRow(submittedAt), ...rowsOf(spans), ...(isThinking ? [draftRow(nextSeq, elapsed)] : [])],
    [submittedAt, spans, isThinking, nextSeq, elapsed],
  );
  const { step } = route;
  const selected = (step === undefined ? undefined : rows.find((row) => covers(row, step))) ?? mostTelling(rows, view);
  return (
    <>
      <Timeline
        rows={rows}
        view={view}
        selected={selected}
        onSelect={({ seq }) => navigate({ ...route, runId, step: seq, find: undefined }, 'replaceState')}
      />
      <RowDetail key={selected.seq} runId={runId} row={selected} view={view} />
    </>
  );
}

/** Until the user picks a row: what went wrong or is awaited, or else the latest call. */
function mostTelling(rows: Row[], { status }: RunView): Row {
  const last = rows.at(-1) as Row;
  if (status === 'failed' || status === 'needs_approval') return last;
  return rows.findLast(({ span }) => span?.kind === 'call') ?? last;
}
