import type { Session } from 'agentcore/client';
import { type ReactNode, useCallback, useEffect } from 'react';
import { api } from '../api/client.js';
import type { Run } from '../api/types.js';
import { useAction } from '../api/use-action.js';
import { useLoad } from '../api/use-load.js';
import { Link } from '../routing/link.js';
import { navigate, type Route } from '../routing/route.js';
import { useWorkspace } from '../shell/workspace.js';
import { Failure } from '../ui/states.js';
import { SteadyButton } from '../ui/steady-button.js';
import { useNow } from '../ui/use-now.js';
import { Avatar } from './avatar.js';
import { holderOf } from './holder.js';
import { useCustomer } from './use-customer.js';
import { Waited } from './waited.js';

const PREVIEW_EVERY_MS = 10_000;
const RUNS_READ = 5;

function previewOf({ trigger, author_name, user_message, attachments }: Run): string {
  const text = user_message || attachments?.map(({ name }) => name).join(', ');
  return trigger === 'staff' ? `${author_name ?? 'Staff'}: ${text}` : `${text}`;
}

/** A conversation that staff have: whose it is, why, its last message, and who has taken it. */
export function QueueItem({ session }: { session: Session }): ReactNode {
  const { id, agent, tenant, handoff_reason, waiting_since } = session;
  const { account } = useWorkspace();
  const { name } = useCustomer(session);
  const holder = holderOf(session, account);
  const conversation: Route = { page: 'session', sessionId: id };

  const { data, reload } = useLoad(
    useCallback(() => api.sessions.runs(id, { limit: RUNS_READ, include: 'staff' }), [id]),
  );
  // Only the first of several unanswered messages changes the session.
  const tick = useNow(PREVIEW_EVERY_MS);
  useEffect(() => void (document.hidden || reload()), [reload, waiting_since, tick]);
  const last = data?.items.find(({ trigger }) => trigger === 'message' || trigger === 'staff');

  const { run, isBusy, error } = useAction();
  const take = async (): Promise<void> => {
    // The list is a moment old. If a colleague was first, the conversation says who.
    const { assignee, mode } = await api.sessions.get(id);
    if (!assignee && mode === 'human') await api.sessions.handOff(id);
    navigate(conversation);
  };

  return (
    <li className={waiting_since ? undefined : 'answered'}>
      <Avatar name={name} />
      <div className="about">
        <p>
          <Link className="clipped" to={conversation}>
            <bdi>{name ?? "An account's own session"}</bdi>
          </Link>
          <span className="faint clipped">{[agent, tenant].filter(Boolean).join(' · ')}</span>
        </p>
        <p className="clipped preview" dir="auto">
          {last && previewOf(last)}
        </p>
        {handoff_reason && <p className="faint quoted">Handed over: {handoff_reason}</p>}
      </div>
      <div className="state">
        {waiting_since ? <Waited since={waiting_since} /> : <span className="badge good">Answered</span>}
        {holder ? (
          <span className="faint clipped">With {holder}</span>
        ) : (
          <SteadyButton className="button primary" aria-busy={isBusy} onClick={() => run(take)}>
            Take
          </SteadyButton>
        )}
      </div>
      <Failure error={error} />
    </li>
  );
}
