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

/** One that is being tried again has not stopped failing, so it stays among the failed. */
const STATUS_OF_VIEW = { all: undefined, pending: 'pending', failed: 'failing', delivered: 'delivered' } as const;

function StatusCell({ delivery: { status, last_error } }: { delivery: Delivery }): ReactNode {
  if (status === 'delivered') return <span className="badge good">Delivered</span>;
  if (status === 'failed') return <span className="badge danger">Failed</span>;
  return last_error ? <span className="badge warning">Retrying</span> : <span className="badge neutral">Sending</span>;
}

function TimeCell({ delivery }: { delivery: Delivery }): ReactNode {
  const { created_at, last_attempt_at, next_attempt_at, last_error } = delivery;
  return (
    <>
      <div>{formatTime(created_at)}</div>
      {last_attempt_at && (
        <div className="faint">Last tried {formatTime(last_attempt_at, { timeStyle: 'medium' })}</div>
      )}
      {next_attempt_at && last_error && <div className="faint">Next try {formatTime(next_attempt_at)}</div>}
    </>
  );
}

export function WebhooksPage(): ReactNode {
  const view = choiceOf(VIEWS, useQuery().status) ?? 'all';
  const pages = usePages(
    useCallback(
      (cursor?: string) => api.webhooks.deliveries({ status: STATUS_OF_VIEW[view], limit: PAGE_SIZE, cursor }),
      [view],
    ),
  );
  usePolling(pages.reload);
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
          {status !== 'delivered' && last_error && (
            <span className="problem plain">The attempt failed: {last_error}</span>
          )}
        </>
      ),
    },
    { title: 'Status', cell: (delivery) => <StatusCell delivery={delivery} /> },
    { title: 'Attempts', kind: 'number', cell: ({ attempts }) => attempts },
    { title: 'Time', cell: (delivery) => <TimeCell delivery={delivery} /> },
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
        <p className="muted">The last 14 days. A delivery that fails is tried again for three days.</p>
      </div>
      <Table label="Deliveries" pages={pages} columns={columns} keyOf={({ id }) => id} empty={empty} />
    </Collection>
  );
}
