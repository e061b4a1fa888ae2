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
import { Filters, startOfDay } from './filters.js';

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

const COLUMNS: Column<RunSummary>[] = [
  { title: 'Message', kind: 'main', cell: (run) => <RunCell run={run} /> },
  {
    title: 'Status',
    cell: ({ status, feedback, staff_feedback }) => (
      <>
        <StatusBadge status={status} /> <FeedbackBadge feedback={feedback} />{' '}
        <FeedbackBadge feedback={staff_feedback} byStaff />
      </>
    ),
  },
  { title: 'Agent', cell: ({ agent }) => agent && <span className="clipped">{agent}</span> },
  { title: 'End user', cell: ({ end_user }) => end_user && <bdi className="clipped">{end_user}</bdi> },
  { title: 'Cost', kind: 'number', cell: ({ cost_usd }) => formatCost(cost_usd) },
  { title: 'Time', cell: ({ created_at }) => formatTime(created_at) },
];

export function ConversationsPage(): ReactNode {
  const { agent, end_user, variant, status, feedback, from, to } = useQuery();
  const pages = usePages(
    useCallback(
      (cursor?: string) =>
        api.runs.list({
          agent,
          end_user,
          variant,
          status: status as RunStatus,
          feedback: feedback as 'up' | 'down',
          since: from && startOfDay(from),
          until: to && startOfDay(to, 1),
          include: 'preview',
          limit: PAGE_SIZE,
          cursor,
        }),
      [agent, end_user, variant, status, feedback, from, to],
    ),
  );
  usePolling(pages.reload, pages.data?.some((run) => !hasEnded(run.status)) ?? false);

  const isFiltered = [agent, end_user, variant, status, feedback, from, to].some(Boolean);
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
      <Table label="Runs" pages={pages} columns={COLUMNS} keyOf={({ run_id }) => run_id} empty={empty} />
    </Collection>
  );
}
