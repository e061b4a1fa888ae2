import type { Page, Session } from 'agentcore/client';
import { type ReactNode, useId, useState } from 'react';
import { type List, useList, usePolling } from '../api/use-load.js';
import { QueueItem } from '../desk/queue-item.js';
import { type ListedApproval, loadPending } from '../shell/use-waiting.js';
import { useHasRole, useWorkspace } from '../shell/workspace.js';
import { Busy, Empty, Failure } from '../ui/states.js';
import { InboxCard } from './inbox-card.js';

/** Each takes a few requests of its own. */
const SHOWN_AT_A_TIME = 20;

const loadCustomersCalls = (cursor?: string): Promise<Page<ListedApproval>> => loadPending('customer', cursor);

/** All that waits, each kind with its longest wait first. */
export function WaitingLists(): ReactNode {
  const { approvals, queue } = useWorkspace().waiting;
  const isStaff = useHasRole('staff');
  const customers = useList(loadCustomersCalls);
  usePolling(customers.reload, isStaff);
  const ownCards = useCards(approvals);
  const customersCards = useCards(customers);
  const failed = [approvals, queue, customers].find(({ error }) => error);
  if (!approvals.data || !queue.data) return failed ? <Failure error={failed.error} retry={failed.reload} /> : <Busy />;

  return (
    <>
      <Failure error={failed?.error} retry={failed?.reload} />
      {!queue.data.length && !ownCards.shown.length && (
        <Empty icon="inbox" title="Nothing waits for you">
          {isStaff
            ? 'A customer who needs a person, or a call that needs your approval, will appear here.'
            : 'A call that needs your approval appears here as soon as an agent makes it.'}
        </Empty>
      )}
      <Queue list={queue} />
      <Cards title="Calls to approve" cards={ownCards} />
      <Cards title="Calls that wait for the customer" cards={customersCards} isCustomers />
    </>
  );
}

function Group({ title, about, children }: { title: string; about: string; children: ReactNode }): ReactNode {
  const id = useId();
  return (
    <section className="inbox-group" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        <span className="faint">{about}</span>
      </header>
      {children}
    </section>
  );
}

function Queue({ list: { data: sessions = [], showMore: loadMore } }: { list: List<Session> }): ReactNode {
  const [room, setRoom] = useState(SHOWN_AT_A_TIME);
  if (!sessions.length) return null;
  const waiting = sessions.filter(({ waiting_since }) => waiting_since).length;
  const showMore = (): void => {
    setRoom(room + SHOWN_AT_A_TIME);
    if (room + SHOWN_AT_A_TIME > sessions.length) loadMore?.();
  };
  return (
    <Group title="Conversations" about={waiting ? `${waiting} waiting for a person` : 'All are answered'}>
      <ul className="queue card" aria-label="Queue">
        {sessions.slice(0, room).map((session) => (
          <QueueItem key={session.id} session={session} />
        ))}
      </ul>
      {(sessions.length > room || loadMore) && (
        <button type="button" className="button more" onClick={showMore}>
          Show more conversations
        </button>
      )}
    </Group>
  );
}

interface ShownCards {
  shown: ListedApproval[];
  /** Those that wait, shown or not. */
  listedIds: Set<string>;
  /** Each is set if it would change anything. */
  showMore?: () => void;
  clearSettled?: () => void;
}

/** A card keeps its place once it is decided, and new ones come last, so that none moves under the pointer. */
function useCards({ data: listed = [], showMore: loadMore }: List<ListedApproval>): ShownCards {
  const [shown, setShown] = useState<ListedApproval[]>([]);
  const [room, setRoom] = useState(SHOWN_AT_A_TIME);
  const listedIds = new Set(listed.map(({ id }) => id));
  // The list has the oldest first, so a call leaves it only by being settled.
  const waiting = shown.filter(({ id }) => listedIds.has(id));
  const unshown = listed.filter(({ id }) => !shown.some((card) => card.id === id));
  if (unshown.length && waiting.length < room) setShown([...shown, ...unshown.slice(0, room - waiting.length)]);
  const showMore = (): void => {
    setRoom(room + SHOWN_AT_A_TIME);
    if (unshown.length < SHOWN_AT_A_TIME) loadMore?.();
  };
  return {
    shown,
    listedIds,
    showMore: unshown.length || loadMore ? showMore : undefined,
    clearSettled: waiting.length < shown.length ? () => setShown(waiting) : undefined,
  };
}

function Cards({ title, cards, isCustomers }: { title: string; cards: ShownCards; isCustomers?: boolean }): ReactNode {
  const { shown, listedIds, showMore, clearSettled } = cards;
  if (!shown.length) return null;
  return (
    <Group title={title} about={listedIds.size ? `${listedIds.size} waiting` : 'All are settled'}>
      {shown.map((approval) => (
        <InboxCard
          key={approval.id}
          approval={approval}
          isListed={listedIds.has(approval.id)}
          isCustomers={isCustomers}
        />
      ))}
      {showMore && (
        <button type="button" className="button more" onClick={showMore}>
          Show newer calls
        </button>
      )}
      {clearSettled && (
        <button type="button" className="button more" onClick={clearSettled}>
          Clear those that are settled
        </button>
      )}
    </Group>
  );
}
