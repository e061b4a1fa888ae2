import { type ReactNode, useCallback } from 'react';
import { api } from '../api/client.js';
import type { RunStatus, RunSummary } from '../api/types.js';
import { usePolling } from '../api/use-load.js';
import { PAGE_SIZE, usePages } from '../api/use-pages.js';
import { Link } from '../routing/link.js';
import { useQuery } from '../routing/route.js';
import { FeedbackBadge, StatusBadge } from '../runs/status-badge.js';
import { hasEnded } from '../runs/status.js';
import { Collection } from '../shell/collection.js';
import { formatCost, formatTime } from '../ui/format.js';
import { Empty } from '../ui/states.js';
import { type Column, Table } from '../ui/table.js';
import { startOfDay, UTC } from './days.js';
import { Filters } from './filters.js';

const ORIGINS: Partial<Record<RunSummary['trigger'], string>> = { schedule: 'Scheduled', agent: 'Child run' };

function RunCell({ run }: { run: RunSummary }): ReactNode {
  const { session_id, run_id, trigger, preview, replaced, final_answer, question, error } = run;
  const notes = [replaced && 'Replaced', ORIGINS[trigger], (final_answer ?? question ?? error?.message)?.slice(0, 200)];
  return (
    <>
      <Link to={{ page: 'session', sessionId: session_id, runId: run_id }}>
        {trigger === 'result' ? "A background call's result" : preview?.trim() || 'A message with no text'}
      </Link>
      <span className="faint">{notes.filter(Boolean).join(' · ')}</span>
    </>
  );
}

function StatusCell({ run: { status, awaiting, mode, feedback, staff_feedback } }: { run: RunSummary }): ReactNode {
  return (
    <div className="badges">
      <StatusBadge status={status} />
      {awaiting && status !== 'needs_approval' && <StatusBadge status="needs_approval" />}
      {mode === 'human' && <span className="badge accent">With a person</span>}
      <FeedbackBadge feedback={feedback} />
      <FeedbackBadge feedback={staff_feedback} byStaff />
    </div>
  );
}

const COLUMNS: Column<RunSummary>[] = [
  { title: 'Message', kind: 'main', cell: (run) => <RunCell run={run} /> },
  { title: 'Status', cell: (run) => <StatusCell run={run} /> },
  { title: 'Agent', cell: ({ agent }) => agent && <span className="clipped">{agent}</span> },
  {
    title: 'End user',
    cell: ({ end_user, tenant }) => <bdi className="clipped">{[end_user, tenant].filter(Boolean).join(' · ')}</bdi>,
  },
  { title: 'Cost', kind: 'number', cell: ({ cost_usd }) => formatCost(cost_usd) },
];
const LOCAL_TIME: Column<RunSummary> = { title: 'Time', cell: ({ created_at }) => formatTime(created_at) };
const UTC_TIME: Column<RunSummary> = {
  title: 'Time',
  cell: ({ created_at }) => `${formatTime(created_at, { timeZone: UTC })} UTC`,
};

/** A run that has ended can still have a call that waits in the background. */
function filterOf(status?: string): { status?: RunStatus; awaiting?: 'approval' } {
  return status === 'needs_approval' ? { awaiting: 'approval' } : { status: status as RunStatus };
}

const mayChange = ({ status, awaiting, mode }: RunSummary): boolean =>
  !hasEnded(status) || Boolean(awaiting) || mode === 'human';

export function ConversationsPage(): ReactNode {
  const { agent, tenant, end_user, variant, status, feedback, from, to, zone } = useQuery();
  const isUtc = zone === UTC;
  const pages = usePages(
    useCallback(
      (cursor?: string) =>
        api.runs.list({
          agent,
          tenant,
          end_user,
          variant,
          ...filterOf(status),
          feedback: feedback as 'up' | 'down',
          since: startOfDay(from, isUtc),
          until: startOfDay(to, isUtc, 1),
          include: 'preview',
          limit: PAGE_SIZE,
          cursor,
        }),
      [agent, tenant, end_user, variant, status, feedback, from, to, isUtc],
    ),
  );
  usePolling(pages.reload, pages.data?.some(mayChange) ?? false);

  const isFiltered = [agent, tenant, end_user, variant, status, feedback, from, to].some(Boolean);
  const empty = isFiltered ? (
    <Empty icon="search" title="No run matches">
      An end user's id must be whole. <Link to={{ page: 'conversations' }}>Clear the filters</Link>
    </Empty>
  ) : (
    <Empty icon="message" title="No conversations yet">
      Each message that an agent answers is listed here. <Link to={{ page: 'agents' }}>Try an agent</Link>
    </Empty>
  );
  return (
    <Collection title="Conversations" isWide>
      <Filters />
      <Table
        label="Runs"
        pages={pages}
        columns={[...COLUMNS, isUtc ? UTC_TIME : LOCAL_TIME]}
        keyOf={({ run_id }) => run_id}
        empty={empty}
      />
    </Collection>
  );
}
