import './inbox.css';
import type { Page } from 'agentcore/client';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Approval } from '../api/types.js';
import { usePolling } from '../api/use-load.js';
import { PAGE_SIZE, usePages } from '../api/use-pages.js';
import { keyOf } from '../approvals/outcomes.js';
import { lookOf, verdictOf } from '../approvals/verdicts.js';
import { Link } from '../routing/link.js';
import { useQuery } from '../routing/route.js';
import { traceOfAnyRun } from '../sessions/open-session.js';
import { Collection } from '../shell/collection.js';
import { useWorkspace } from '../shell/workspace.js';
import { formatTime } from '../ui/format.js';
import { Literal } from '../ui/literal.js';
import { Empty } from '../ui/states.js';
import { type Column, Table } from '../ui/table.js';
import { choiceOf, Tabs } from '../ui/tabs.js';
import { WaitingLists } from './waiting-lists.js';

const VIEWS = { pending: 'Waiting', decided: 'Decided' };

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
      {status === 'pending' ? <WaitingLists /> : <Decided />}
    </Collection>
  );
}

function Decided(): ReactNode {
  const { account } = useWorkspace();
  const pages = usePages(loadDecided);
  usePolling(pages.reload, pages.data?.some(({ effect }) => effect === 'under_way') ?? false);
  const columns: Column<Approval>[] = [
    {
      title: 'Call',
      kind: 'main',
      cell: ({ run_id, name, arguments: values, end_user, created_at, reason, asked_arguments, error }) => (
        <>
          <Link to={traceOfAnyRun(run_id)}>
            <code>{name}</code>{' '}
            <code className="muted">
              <Literal text={JSON.stringify(values).slice(0, 200)} />
            </code>
          </Link>
          <span className="faint">
            {[formatTime(created_at), end_user, asked_arguments && 'edited by staff', reason, error]
              .filter(Boolean)
              .join(' · ')}
          </span>
        </>
      ),
    },
    {
      title: 'Decision',
      cell: (approval) => {
        const { tone, sequel } = lookOf(approval);
        return (
          <span className={`decided ${tone}`}>
            <span className="badge clipped">{verdictOf(approval, account)}</span>
            {sequel && <span className="sequel">{sequel}</span>}
          </span>
        );
      },
    },
  ];
  const empty = (
    <Empty icon="inbox" title="Nothing has been decided yet">
      Each decision is kept here, with who made it.
    </Empty>
  );
  return <Table label="Decided calls" pages={pages} columns={columns} keyOf={keyOf} empty={empty} />;
}
