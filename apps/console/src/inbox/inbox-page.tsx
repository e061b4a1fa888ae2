import './inbox.css';
import type { Page } from 'agentcore/client';
import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import type { Approval } from '../api/types.js';
import { usePolling } from '../api/use-load.js';
import { PAGE_SIZE, usePages } from '../api/use-pages.js';
import { verdictOf } from '../approvals/verdicts.js';
import { Link } from '../routing/link.js';
import { useQuery } from '../routing/route.js';
import { traceOfAnyRun } from '../sessions/open-session.js';
import { Collection } from '../shell/collection.js';
import { loadPending, useWorkspace } from '../shell/workspace.js';
import { formatTime } from '../ui/format.js';
import { Literal } from '../ui/literal.js';
import { Busy, Empty, Failure } from '../ui/states.js';
import { type Column, Pager, Table } from '../ui/table.js';
import { choiceOf, Tabs } from '../ui/tabs.js';
import { InboxCard, keyOf } from './inbox-card.js';

const VIEWS = { pending: 'Waiting', decided: 'Decided' };
const MOST_CARDS = 60;

const loadDecided = (cursor?: string): Promise<Page<Approval>> =>
  api.approvals.list({ status: 'decided', limit: PAGE_SIZE, cursor });

export function InboxPage(): ReactNode {
  const status = choiceOf(VIEWS, useQuery().status) ?? 'pending';
  return (
    <Collection
      title="Inbox"
      isWide={status === 'decided'}
      actions={<Tabs label="Status" name="status" choices={VIEWS} chosen={status} />}
    >
      {status === 'pending' ? <Pending /> : <Decided />}
    </Collection>
  );
}

function Pending(): ReactNode {
  const pages = usePages(loadPending);
  usePolling(pages.reload);
  return (
    <>
      <Failure error={pages.error} retry={pages.reload} />
      {pages.data ? <Cards key={pages.number} listed={pages.data} /> : !pages.error && <Busy />}
      <Pager pages={pages} />
    </>
  );
}

/** A card keeps its place once it is decided, and new ones come last, so that none moves under the pointer. */
function Cards({ listed }: { listed: Approval[] }): ReactNode {
  const [shown, setShown] = useState<Approval[]>([]);
  const shownKeys = new Set(shown.map(keyOf));
  const listedKeys = new Set(listed.map(keyOf));
  const arrived = listed.filter((approval) => !shownKeys.has(keyOf(approval))).reverse();
  if (arrived.length && shown.length < MOST_CARDS) setShown([...shown, ...arrived]);

  if (!shown.length)
    return (
      <Empty icon="inbox" title="Nothing waits for you">
        A call that needs your approval appears here as soon as an agent makes it.
      </Empty>
    );
  return (
    <>
      {shown.map((approval) => (
        <InboxCard key={keyOf(approval)} approval={approval} isListed={listedKeys.has(keyOf(approval))} />
      ))}
      {shown.some((approval) => !listedKeys.has(keyOf(approval))) && (
        <button type="button" className="button more" onClick={() => setShown([])}>
          {arrived.length ? 'Show those that arrived since' : 'Clear those that are settled'}
        </button>
      )}
    </>
  );
}

function Decided(): ReactNode {
  const { account } = useWorkspace();
  const columns: Column<Approval>[] = [
    {
      title: 'Call',
      kind: 'main',
      cell: ({ run_id, name, arguments: values, end_user, created_at, reason }) => (
        <>
          <Link to={traceOfAnyRun(run_id)}>
            <code>{name}</code>{' '}
            <code className="muted">
              <Literal text={JSON.stringify(values).slice(0, 200)} />
            </code>
          </Link>
          <span className="faint">{[formatTime(created_at), end_user, reason].filter(Boolean).join(' · ')}</span>
        </>
      ),
    },
    {
      title: 'Decision',
      cell: (approval) => (
        <span className={`badge clipped ${approval.approved ? 'good' : 'danger'}`}>{verdictOf(approval, account)}</span>
      ),
    },
  ];
  const empty = (
    <Empty icon="inbox" title="Nothing has been decided yet">
      Each decision is kept here, with who made it.
    </Empty>
  );
  return <Table label="Decided calls" pages={usePages(loadDecided)} columns={columns} keyOf={keyOf} empty={empty} />;
}
