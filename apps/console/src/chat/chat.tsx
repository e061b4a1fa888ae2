import './chat.css';
import type { ReactNode } from 'react';
import type { Run } from '../api/types.js';
import type { List } from '../api/use-load.js';
import { navigate } from '../routing/route.js';
import { useSession } from '../sessions/open-session.js';
import { ListState } from '../ui/states.js';
import { useStickToEnd } from '../ui/use-stick-to-end.js';
import { Composer } from './composer.js';
import { StopButton } from './stop-button.js';
import { Turn } from './turn.js';
import { useSender } from './use-sender.js';
import { Welcome } from './welcome.js';

export function Chat({ list, tracedId }: { list: List<Run>; tracedId?: string }): ReactNode {
  const { session, route, runs, activeRun, reloadRuns } = useSession();
  const { scroller, content, stick } = useStickToEnd(route.runId === undefined);
  const sender = useSender(
    () => session.id,
    (sessionId) => {
      navigate({ page: 'session', sessionId });
      stick();
      return reloadRuns();
    },
  );

  return (
    <>
      <div ref={scroller} className="scroller">
        <div ref={content} className="conversation column" role="log" aria-label="Conversation">
          <ListState list={list} more="Show earlier messages" />
          {runs.map((run) => (
            <Turn key={run.id} run={run} isTraced={run.id === tracedId} />
          ))}
        </div>
        {list.data?.length === 0 && <Welcome settings={session} sender={sender} />}
      </div>
      <Composer
        settings={session}
        sender={sender}
        hasHistory={runs.length > 0}
        isAnswering={runs.at(-1)?.status === 'needs_input'}
        stop={activeRun && <StopButton key={activeRun.id} runId={activeRun.id} label="Stop" />}
      />
    </>
  );
}
