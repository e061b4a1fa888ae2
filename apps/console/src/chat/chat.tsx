import './chat.css';
import type { ReactNode } from 'react';
import type { Run } from '../api/types.js';
import type { List } from '../api/use-load.js';
import { navigate } from '../routing/route.js';
import { useSession } from '../sessions/open-session.js';
import { ListState } from '../ui/states.js';
import { useStickToEnd } from '../ui/use-stick-to-end.js';
import { Composer } from './composer.js';
import { InnerApprovals } from './inner-approvals.js';
import { StopButton } from './stop-button.js';
import { Turn } from './turn.js';
import { useSender } from './use-sender.js';
import { AgentWelcome, Welcome } from './welcome.js';

export function Chat({ list, tracedId }: { list: List<Run>; tracedId?: string }): ReactNode {
  const { session, route, runs, activeRun, reloadRuns, client, isEndUser, maySpeak } = useSession();
  const { scroller, content, stick } = useStickToEnd(route.runId === undefined);
  const sender = useSender(
    () => ({ client, sessionId: session.id }),
    (sessionId) => {
      navigate({ page: 'session', sessionId, query: route.query });
      stick();
      return reloadRuns();
    },
  );
  const { agent } = session;
  const welcome = agent === null ? <Welcome settings={session} sender={sender} /> : <AgentWelcome name={agent} />;
  const stop = activeRun && <StopButton key={activeRun.id} runId={activeRun.id} label="Stop" />;

  return (
    <>
      <div ref={scroller} className="scroller">
        <div ref={content} className="conversation column" role="log" aria-label="Conversation">
          <ListState list={list} more="Show earlier messages" />
          {runs.map(
            (run) => !(isEndUser && run.replaced) && <Turn key={run.id} run={run} isTraced={run.id === tracedId} />,
          )}
          <InnerApprovals />
        </div>
        {list.data?.length === 0 && maySpeak && welcome}
      </div>
      {maySpeak ? (
        <Composer
          draftName={session.id}
          settings={agent === null ? session : undefined}
          sender={sender}
          hasHistory={runs.length > 0}
          isAnswering={runs.at(-1)?.status === 'needs_input'}
          stop={stop}
        />
      ) : (
        <div className="onlooker column">
          <p className="faint">You can read this conversation, and not write in it.</p>
          {stop}
        </div>
      )}
    </>
  );
}
