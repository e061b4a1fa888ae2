import './trace.css';
import { type ReactNode, useMemo } from 'react';
import { navigate } from '../routing/route.js';
import { StatusBadge } from '../runs/status-badge.js';
import { type RunView, useRun } from '../runs/use-run.js';
import { useSession } from '../sessions/open-session.js';
import { CopyButton } from '../ui/copy-button.js';
import { formatCount, formatDuration } from '../ui/format.js';
import { IconButton } from '../ui/icon.js';
import { Busy, Failure } from '../ui/states.js';
import { useReturnFocus } from '../ui/use-return-focus.js';
import { RowDetail } from './row-detail.js';
import { covers, draftRow, MESSAGE_ROW, type Row, rowOf } from './rows.js';
import { RunFacts } from './run-facts.js';
import { Timeline } from './timeline.js';

export function TracePanel({ runId, onClose }: { runId: string; onClose: () => void }): ReactNode {
  const view = useRun(runId);
  useReturnFocus();
  return (
    <aside className="trace" aria-label="Trace" onKeyDown={({ key }) => key === 'Escape' && onClose()}>
      <header className="bar">
        <h2>Trace</h2>
        {view.steps && <StatusBadge status={view.status} />}
        <span className="totals clipped faint">
          {view.steps && `${formatCount(view.steps.length, 'step')} · ${formatCount(view.tokens, 'token')}`}
          {view.ending && ` · ${formatDuration(view.elapsed)}`}
        </span>
        <CopyButton text={runId} label="Copy the run's id" />
        <IconButton icon="close" label="Close the trace" onClick={onClose} />
      </header>
      <RunFacts runId={runId} hasEnded={view.ending !== undefined} />
      {view.steps ? (
        <Steps runId={runId} view={view} />
      ) : (
        <div className="centred">{view.error ? <Failure error={view.error} /> : <Busy />}</div>
      )}
    </aside>
  );
}

function Steps({ runId, view }: { runId: string; view: RunView }): ReactNode {
  const { route } = useSession();
  const { spans, elapsed, isThinking } = view;
  const nextSeq = (view.steps?.length ?? 0) + 1;
  const rows = useMemo(
    () => [MESSAGE_ROW, ...spans.map(rowOf), ...(isThinking ? [draftRow(nextSeq, elapsed)] : [])],
    [spans, isThinking, nextSeq, elapsed],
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
