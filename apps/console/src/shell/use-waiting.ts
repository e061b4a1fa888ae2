import type { Page, Session } from 'agentcore/client';
import { useCallback, useEffect } from 'react';
import { api } from '../api/client.js';
import type { Approval } from '../api/types.js';
import { type List, useList, usePolling } from '../api/use-load.js';
import { keyOf } from '../approvals/outcomes.js';

/** The title is what a tab in the background shows, so such a tab asks too, but less often. */
const BACKGROUND_POLL_MS = 10_000;

export type ListedApproval = Approval & { id: string };

/** What waits for this account, longest wait first. */
export interface Waiting {
  approvals: List<ListedApproval>;
  /** The conversations that staff have. Those that they have answered come last. */
  queue: List<Session>;
  /** Such as "3" or "100+", or empty for none. */
  count: string;
}

export async function loadPending(whose: 'me' | 'customer', cursor?: string): Promise<Page<ListedApproval>> {
  const { items, next } = await api.approvals.list({ for: whose, order: 'oldest', cursor });
  return { items: items.map((approval) => ({ ...approval, id: keyOf(approval) })), next };
}

const loadOwnPending = (cursor?: string): Promise<Page<ListedApproval>> => loadPending('me', cursor);

export function useWaiting(isStaff: boolean): Waiting {
  const approvals = useList(loadOwnPending);
  const queue = useList(
    useCallback(
      async (cursor?: string) => (isStaff ? api.sessions.list({ mode: 'human', cursor }) : { items: [] }),
      [isStaff],
    ),
  );
  const { reload: reloadApprovals } = approvals;
  const { reload: reloadQueue } = queue;
  const reload = useCallback(
    async () => void (await Promise.all([reloadApprovals(), reloadQueue()])),
    [reloadApprovals, reloadQueue],
  );
  usePolling(reload);
  useEffect(() => {
    const timer = setInterval(() => void (document.hidden && reload()), BACKGROUND_POLL_MS);
    return () => clearInterval(timer);
  }, [reload]);

  const count = (approvals.data?.length ?? 0) + (queue.data?.filter(({ waiting_since }) => waiting_since).length ?? 0);
  const hasMore = approvals.showMore ?? (queue.data?.at(-1)?.waiting_since && queue.showMore);
  return { approvals, queue, count: count ? `${count}${hasMore ? '+' : ''}` : '' };
}
