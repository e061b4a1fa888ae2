import { type ReactNode, useCallback } from 'react';
import { useLoad, usePolling } from '../api/use-load.js';
import { useSession } from '../sessions/open-session.js';
import { ApprovalCard } from './approval-card.js';

/** The calls of child runs and in the background that wait for the viewer. They are in no turn's own steps. */
export function InnerApprovals(): ReactNode {
  const { client, session, runs } = useSession();
  const sessionId = session.id;
  const { data, reload } = useLoad(
    useCallback(() => client.approvals.list({ session_id: sessionId }), [client, sessionId]),
  );
  usePolling(reload);
  const inner = runs.length ? data?.items.filter(({ run_id }) => runs.every(({ id }) => id !== run_id)) : [];
  return inner
    ?.toReversed()
    .map((call) => (
      <ApprovalCard key={call.run_id + call.call_id} runId={call.run_id} call={call} mayDecide onDecided={reload} />
    ));
}
