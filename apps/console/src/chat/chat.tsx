import './chat.css';
import type { ReactNode } from 'react';
import type { Run } from '../api/types.js';
import type { List } from '../api/use-load.js';
import { Desk, useDesk } from '../desk/desk.js';
import { StaffReply } from '../desk/staff-reply.js';
import { navigate } from '../routing/route.js';
import { useSession } from '../sessions/open-session.js';
import { Icon } from '../ui/icon.js';
import { ListState } from '../ui/states.js';
import { useKeepPlace } from '../ui/use-keep-place.js';
import { useStickToEnd } from '../ui/use-stick-to-end.js';
import { Composer } from './composer.js';
import { InnerApprovals } from './inner-approvals.js';
import { LateDecision } from './late-decision.js';
import { PlainComposer } from './plain-composer.js';
import { SignInCards } from './sign-in-cards.js';
import { StopButton } from './stop-button.js';
import { Turn } from './turn.js';
import { useSender } from './use-sender.js';
import { AgentWelcome, Welcome } from './welcome.js';

export function Chat({ list, tracedId }: { list: List<Run>; tracedId?: string }): ReactNode {
  const { session, route, runs, activeRun, reloadRuns, client, isEndUser, maySpeak } = useSession();
  const { scroller, content, stick } = useStickToEnd(route.runId === undefined);
  const keepPlace = useKeepPlace(scroller, content);
  const desk = useDesk();
  const showSent = (_: unknown, hasLeft: boolean): Promise<void> => {
    if (!hasLeft) navigate({ page: 'session', sessionId: session.id, query: route.query });
    stick();
    return reloadRuns();
  };
  const sender = useSender({
    draftName: session.id,
    client,
    deliver: ({ message, attachments, idempotencyKey }) =>
      client.runs.create(session.id, { message, attachments }, { idempotencyKey }),
    onSent: showSent,
  });
  const showEarlier = (): void => {
    keepPlace('article');
    list.showMore?.();
  };

  const { agent, mode } = session;
  const welcome = agent === null ? <Welcome settings={session} sender={sender} /> : <AgentWelcome name={agent} />;
  const stop = activeRun && mode === 'agent' && <StopButton key={activeRun.id} runId={activeRun.id} label="Stop" />;
  const placeholder = runs.at(-1)?.status === 'needs_input' ? "Answer the agent's question…" : undefined;
  const composing = { sender, placeholder, stop };

  const footer = (): ReactNode => {
    if (desk) return <Desk stop={stop} onSent={showSent} composer={maySpeak && <Composer sender={sender} />} />;
    if (!maySpeak)
      return (
        <div className="onlooker column">
          <p className="faint">You can read this conversation, and not write in it.</p>
          {stop}
        </div>
      );
    if (agent === null) return <PlainComposer {...composing} settings={session} hasHistory={runs.length > 0} />;
    return (
      <Composer {...composing}>
        {mode === 'human' && (
          <p className="notice accent" role="status">
            <Icon name="people" /> <span>Staff have this conversation. A person will reply here.</span>
          </p>
        )}
      </Composer>
    );
  };

  return (
    <>
      <div ref={scroller} className="scroller">
        <div ref={content} className="conversation column" role="log" aria-label="Conversation">
          <ListState list={{ ...list, showMore: list.showMore && showEarlier }} more="Show earlier messages" />
          {runs
            .filter(({ replaced }) => !(isEndUser && replaced))
            .map((run) =>
              run.trigger === 'staff' ? (
                <StaffReply key={run.id} run={run} />
              ) : (
                <Turn key={run.id} run={run} isTraced={run.id === tracedId} />
              ),
            )}
          <InnerApprovals />
          {maySpeak && <SignInCards />}
        </div>
        {list.data?.length === 0 && maySpeak && welcome}
      </div>
      <LateDecision />
      {footer()}
    </>
  );
}
