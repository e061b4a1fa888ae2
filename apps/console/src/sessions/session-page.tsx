import './sessions.css';
import { type ReactNode, useCallback, useEffect, useState } from 'react';
import { api } from '../api/client.js';
import type { Session } from '../api/types.js';
import { useList, useLoad } from '../api/use-load.js';
import { Chat } from '../chat/chat.js';
import { Link } from '../routing/link.js';
import { navigate, type SessionRoute } from '../routing/route.js';
import { RunFeed } from '../runs/run-feed.js';
import { hasEnded } from '../runs/status.js';
import { Page } from '../shell/page.js';
import { useWorkspace } from '../shell/workspace.js';
import { TracePanel } from '../trace/trace-panel.js';
import { DeleteButton } from '../ui/delete-button.js';
import { IconButton } from '../ui/icon.js';
import { Busy, Empty, Failure } from '../ui/states.js';
import { useMedia } from '../ui/use-media.js';
import { type OpenSession, SessionContext } from './open-session.js';
import { SessionName } from './session-name.js';
import { SettingsButton } from './settings-button.js';

/** A session is named in the background, some time after its first message. */
const TITLE_CHECKS_MS = [500, 2000, 5000, 12_000];

function makeFeeds(): OpenSession['feedOf'] {
  const feeds = new Map<string, RunFeed>();
  return (id) => feeds.get(id) ?? (feeds.set(id, new RunFeed(id)).get(id) as RunFeed);
}

export function SessionPage({ route }: { route: SessionRoute }): ReactNode {
  const { sessionId } = route;
  const { reload: reloadSessions } = useWorkspace().sessions;
  const loadSession = useCallback(() => api.sessions.get(sessionId) as Promise<Session>, [sessionId]);
  const loadRuns = useCallback((cursor?: string) => api.sessions.runs(sessionId, { limit: 20, cursor }), [sessionId]);
  const { data: session, error, reload } = useLoad(loadSession);
  const list = useList(loadRuns, route.runId);
  const [feedOf] = useState(makeFeeds);
  const [isDismissed, setIsDismissed] = useState(false);
  const isWide = useMedia('(min-width: 1100px)');

  const runs = list.data?.toReversed() ?? [];
  const activeRun = runs.find(({ status }) => !hasEnded(status));
  const name = session?.name;
  const awaitsTitle = name === null && runs.length > 0;
  useEffect(() => {
    const timers = awaitsTitle ? TITLE_CHECKS_MS.map((ms) => setTimeout(() => void reload(), ms)) : [];
    return () => timers.forEach(clearTimeout);
  }, [awaitsTitle, activeRun?.id, reload]);
  useEffect(() => void (name !== undefined && reloadSessions()), [name, reloadSessions]);

  if (!session) return <Page title="Session">{error ? <Unavailable error={error} retry={reload} /> : <Busy />}</Page>;

  const traceOf: OpenSession['traceOf'] = (runId, step, find) => ({ page: 'session', sessionId, runId, step, find });
  const latestId = (activeRun ?? runs.at(-1))?.id;
  const tracedId = route.runId ?? (isWide && !isDismissed ? latestId : undefined);
  const showTrace = (isShown: boolean): void => {
    setIsDismissed(!isShown);
    navigate({ page: 'session', sessionId, runId: isShown && !isWide ? latestId : undefined });
  };
  const change = (changes: Partial<Session>): Promise<void> => api.sessions.update(sessionId, changes).then(reload);
  const remove = async (): Promise<void> => {
    await api.sessions.delete(sessionId);
    navigate({ page: 'new' }, 'replaceState');
    await reloadSessions();
  };

  const actions = (
    <>
      <SettingsButton settings={session} onSave={change} />
      <DeleteButton noun="session" onConfirm={remove}>
        Its runs stop, and are deleted with their traces. Memories stay.
      </DeleteButton>
      {latestId && !tracedId && <IconButton icon="trace" label="Show the trace" onClick={() => showTrace(true)} />}
    </>
  );
  return (
    <SessionContext value={{ session, route, runs, activeRun, reloadRuns: list.reload, feedOf, traceOf }}>
      <div className="session" inert={!isWide && tracedId !== undefined}>
        <Page
          title={session.name ?? 'Untitled'}
          heading={<SessionName name={session.name} onRename={(name) => change({ name })} />}
          actions={actions}
        >
          <Chat list={list} tracedId={tracedId} />
        </Page>
      </div>
      {tracedId && <TracePanel key={tracedId} runId={tracedId} onClose={() => showTrace(false)} />}
    </SessionContext>
  );
}

function Unavailable({ error, retry }: { error: Error; retry: () => unknown }): ReactNode {
  if (!('status' in error) || error.status !== 404)
    return (
      <div className="centred">
        <Failure error={error} retry={retry} />
      </div>
    );
  return (
    <Empty icon="search" title="There is no such session">
      It was deleted, or belongs to another account. <Link to={{ page: 'new' }}>Start a new one</Link>
    </Empty>
  );
}
