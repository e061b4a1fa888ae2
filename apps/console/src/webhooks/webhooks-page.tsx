import { type ReactNode, useCallback } from 'react';
import { api } from '../api/client.js';
import type { Delivery } from '../api/types.js';
import { usePolling } from '../api/use-load.js';
import { PAGE_SIZE, usePages } from '../api/use-pages.js';
import { Link } from '../routing/link.js';
import { useQuery } from '../routing/route.js';
import { traceOfAnyRun } from '../sessions/open-session.js';
import { Collection } from '../shell/collection.js';
import { ActionButton } from '../ui/action-button.js';
import { formatTime } from '../ui/format.js';
import { Empty } from '../ui/states.js';
import { type Column, Table } from '../ui/table.js';
import { choiceOf, Tabs } from '../ui/tabs.js';

const VIEWS = { all: 'All', pending: 'Pending', failed: 'Failed', delivered: 'Delivered' };

function StatusCell({ delivery: { status, last_error, next_attempt_at } }: { delivery: Delivery }): ReactNode {
  if (status === 'delivered') return <span className="badge good">Delivered</span>;
  if (status === 'failed') return <span className="badge danger">Failed</span>;
  if (!last_error) return <span className="badge neutral">Sending</span>;
  return (
    <span
      className="badge warning"
      title={next_attempt_at ? `Next attempt: ${formatTime(next_attempt_at)}` : undefined}
    >
      Retrying
    </span>
  );
}

export function WebhooksPage(): ReactNode {
  const view = choiceOf(VIEWS, useQuery().status) ?? 'all';
  const pages = usePages(
    useCallback(
      (cursor?: string) =>
        api.webhooks.deliveries({ status: view === 'all' ? undefined : view, limit: PAGE_SIZE, cursor }),
      [view],
    ),
  );
  usePolling(pages.reload, pages.data?.some(({ status }) => status === 'pending') ?? false);
  const columns: Column<Delivery>[] = [
    {
      title: 'Event',
      kind: 'main',
      cell: ({ type, run_id, url, status, last_error }) => (
        <>
          <Link to={traceOfAnyRun(run_id)}>
            <code>{type}</code>
          </Link>
          <span className="faint">{url ?? 'Its receiver was removed'}</span>
          {status !== 'delivered' && last_error && <span className="problem plain">{last_error}</span>}
        </>
      ),
    },
    { title: 'Status', cell: (delivery) => <StatusCell delivery={delivery} /> },
    { title: 'Attempts', kind: 'number', cell: ({ attempts }) => attempts },
    { title: 'Time', cell: ({ created_at }) => formatTime(created_at) },
    {
      title: 'Actions',
      kind: 'actions',
      cell: ({ id, url }) =>
        url && <ActionButton onPress={() => api.webhooks.retry(id).then(pages.reload)}>Send again</ActionButton>,
    },
  ];
  const empty = (
    <Empty icon="webhook" title={view === 'all' ? 'No deliveries yet' : `No ${view} deliveries`}>
      Events of agents' runs go to the receivers under <code>webhooks</code> in the config file.
    </Empty>
  );
  return (
    <Collection title="Webhooks" isWide>
      <div className="toolbar">
        <Tabs label="Status" name="status" choices={VIEWS} chosen={view} />
        <p className="muted">The last 14 days. A delivery is tried for three days before it has failed.</p>
      </div>
      <Table label="Deliveries" pages={pages} columns={columns} keyOf={({ id }) => id} empty={empty} />
    </Collection>
  );
}
