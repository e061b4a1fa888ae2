import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { useAction } from '../api/use-action.js';
import { Composer } from '../chat/composer.js';
import { useSender } from '../chat/use-sender.js';
import { useSession } from '../sessions/open-session.js';
import { useHasRole, useWorkspace } from '../shell/workspace.js';
import { Icon } from '../ui/icon.js';
import { Failure } from '../ui/states.js';
import { SteadyButton } from '../ui/steady-button.js';
import { workflowIn } from '../workflows/agent-name.js';
import { Avatar } from './avatar.js';
import { holderOf } from './holder.js';
import { useCustomer } from './use-customer.js';
import { Waited } from './waited.js';

/** Whether the viewer sees the open session as one of the staff who may step into it. */
export function useDesk(): boolean {
  const { session, runs, isEndUser, maySpeak } = useSession();
  const isStaff = useHasRole('staff');
  const isInner = runs.some(({ trigger }) => trigger === 'agent' || trigger === 'background');
  if (workflowIn(session.agent)) return false;
  const isOwnChat = maySpeak && session.mode === 'agent';
  return isStaff && !isEndUser && session.agent !== null && !isInner && !isOwnChat;
}

interface Props {
  stop: ReactNode;
  /** In a session of their own, staff write as its user until they take it. */
  composer: ReactNode;
  onSent: (sent: unknown, hasLeft: boolean) => unknown;
}

/** Who has a conversation, with all that staff can do about that: take it, reply, and give it back. */
export function Desk({ stop, composer, onSent }: Props): ReactNode {
  const { session, reloadSession } = useSession();
  const { account, waiting } = useWorkspace();
  const { name: customer = 'the user' } = useCustomer(session);
  const refresh = (): Promise<unknown> => Promise.all([reloadSession(), waiting.queue.reload()]);
  const sender = useSender({
    draftName: `reply.${session.id}`,
    client: api,
    deliver: ({ message, attachments, idempotencyKey }) =>
      api.sessions.reply(session.id, { text: message, attachments }, { idempotencyKey }),
    onSent: (sent, hasLeft) => Promise.all([onSent(sent, hasLeft), refresh()]),
  });
  const replyComposer = (
    <Composer
      sender={sender}
      label="Reply"
      placeholder={`Reply to ${customer}…`}
      hint={account.username ? `They see you as ${account.username}` : 'They see no name, since your account has none'}
      takesFilesAlone
    />
  );
  return (
    <div className="desk">
      <Standing stop={stop} onChanged={refresh} />
      {session.mode === 'human' && ((session.assignee !== account.id && composer) || replyComposer)}
    </div>
  );
}

function Standing({ stop, onChanged }: { stop: ReactNode; onChanged: () => Promise<unknown> }): ReactNode {
  const { session } = useSession();
  const { id, mode, assignee, assignee_name, handoff_reason, waiting_since } = session;
  const { account } = useWorkspace();
  const { run, isBusy, error } = useAction();
  const isHuman = mode === 'human';
  const isOwn = assignee === account.id;
  const holder = holderOf(session, account);
  const isUntaken = isHuman && !holder;
  const withStaff = holder ? `This conversation is with ${holder}` : 'Waiting for a person';

  return (
    <section className="column" aria-label="Who has this conversation">
      <Failure error={error} />
      <div className={`standing ${isUntaken ? 'warning' : isOwn ? 'accent' : 'neutral'}`}>
        {holder ? (
          <Avatar name={assignee_name} tone={isOwn ? 'accent' : 'neutral'} />
        ) : (
          <span className="avatar">
            <Icon name={isHuman ? 'people' : 'model'} />
          </span>
        )}
        <div>
          <p>
            <b role="status">{isHuman ? withStaff : 'The agent has this conversation'}</b>
            {waiting_since && <Waited since={waiting_since} />}
          </p>
          <p className="muted quoted" dir="auto" title={handoff_reason ?? undefined}>
            {isHuman
              ? (handoff_reason ?? 'The agent is silent until it is released.')
              : 'Take it over to reply yourself.'}
          </p>
        </div>
        <div className="actions">
          {stop}
          {isHuman && (
            <SteadyButton aria-busy={isBusy} onClick={() => run(() => api.sessions.release(id).then(onChanged))}>
              <span>
                Release<span className="wide-only"> to the agent</span>
              </span>
            </SteadyButton>
          )}
          {!isOwn && (
            <SteadyButton
              className={`button ${isUntaken ? 'primary' : ''}`}
              aria-busy={isBusy}
              onClick={() => run(() => api.sessions.handOff(id).then(onChanged))}
            >
              {isUntaken ? 'Take' : 'Take over'}
            </SteadyButton>
          )}
        </div>
      </div>
    </section>
  );
}
