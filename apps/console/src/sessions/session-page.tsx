import { workflowIn } from '../workflows/agent-name.js';
import './sessions.css';
import { type ReactNode, useCallback, useEffect, useMemo, useState } from 'react';
import { api } from '../api/client.js';
import { hasStatus } from '../api/explain.js';
import type { Session } from '../api/types.js';
import { useList, useLoad, usePolling } from '../api/use-load.js';
import { Chat } from '../chat/chat.js';
import { navigate, type SessionRoute } from '../routing/route.js';
import { hasEnded } from '../runs/status.js';
import { Page } from '../shell/page.js';
import { useWorkspace } from '../shell/workspace.js';
import { TracePanel } from '../trace/trace-panel.js';
import { DeleteButton } from '../ui/delete-button.js';
import { IconButton } from '../ui/icon.js';
import { useMedia } from '../ui/use-media.js';
import { DeletedSession } from './deleted-session.js';
import { SessionContext, type TraceOf, traceOfAnyRun } from './open-session.js';
import { SessionAbout } from './session-about.js';
import { SessionName } from './session-name.js';
import { SettingsButton } from './settings-button.js';
import { changesTo } from './settings-changes.js';
import { awaitsTitle, notesOf, titleOf } from './titles.js';
import { Unavailable } from './unavailable.js';
import { justMade } from './use-first-sender.js';
import { useSessionEvents } from './use-session-events.js';
import { asEndUser, asSessionsUser, END_USER_VIEW, viewerWith } from './viewers.js';

export function SessionPage({ route }: { route: SessionRoute }): ReactNode {
  const { sessionId } = route;
  const [made] = useState(() => justMade(sessionId).get());
  useEffect(() => justMade(sessionId).change(() => undefined), [sessionId]);
  const {
    data = made,
    error,
    reload,
  } = useLoad(useCallback(() => api.sessions.get(sessionId) as Promise<Session>, [sessionId]));
  const isGone = hasStatus(error, 404);
  // No event tells of a title, or that another of the staff has taken it.
  usePolling(reload, data !== undefined && !isGone && (awaitsTitle(data) || data.mode === 'human'));
  if (data && !isGone) return <LoadedSession session={data} route={route} reload={reload} />;
  return (
    <Page title="Session">
      {data ? <DeletedSession sessionId={sessionId} /> : <Unavailable noun="session" error={error} retry={reload} />}
    </Page>
  );
}

interface Props {
  session: Session;
  route: SessionRoute;
  reload: () => Promise<void>;
}

function LoadedSession({ session, route, reload }: Props): ReactNode {
  const { id: sessionId, name, agent, end_user, read_only } = session;
  const { account, sessions } = useWorkspace();
  const { reload: reloadSessions } = sessions;
  const loadRuns = useCallback(
    (cursor?: string) => api.sessions.runs(sessionId, { limit: 20, include: 'staff', cursor }),
    [sessionId],
  );
  const list = useList(loadRuns, route.runId);
  const heard = useSessionEvents(sessionId, list.reload, reload);
  useEffect(() => void reloadSessions(), [name, reloadSessions]);
  const [wantsTrace, setWantsTrace] = useState<boolean>();
  const isWide = useMedia('(min-width: 1100px)');

  const triedAs = account.role === 'admin' && notesOf(session).tried_by === account.id ? end_user : null;
  const canSwitchView = agent !== null && (!read_only || triedAs !== null);
  // A workflow's session takes no messages.
  const maySpeak = !read_only && !workflowIn(agent);
  const ownViewer = useMemo(() => viewerWith(api, maySpeak), [maySpeak]);
  const endUserViewer = useMemo(
    () => viewerWith(triedAs === null ? asSessionsUser(sessionId) : asEndUser(triedAs), true),
    [triedAs, sessionId],
  );
  const chatViewer = canSwitchView && route.query?.view === END_USER_VIEW ? endUserViewer : ownViewer;

  const runs = list.data?.toReversed() ?? [];
  const activeRun = runs.find(({ status }) => !hasEnded(status));
  const here: SessionRoute = { page: 'session', sessionId, query: route.query };
  const traceOf: TraceOf = (runId, step, find) =>
    runId === route.runId || runs.some(({ id }) => id === runId)
      ? { ...here, runId, step, find }
      : traceOfAnyRun(runId, step, find);
  const shared = { session, route, runs, activeRun, heard, reloadRuns: list.reload, reloadSession: reload, traceOf };

  // A reply of staff's has no trace, and only the list tells that a run is one.
  const latestId = (activeRun ?? runs.findLast(({ trigger }) => trigger !== 'staff'))?.id;
  const isLinkedTraceable = (list.data ?? list.error) && runs.find(({ id }) => id === route.runId)?.trigger !== 'staff';
  const isShownUnasked = isWide && (wantsTrace ?? session.mode === 'agent');
  const tracedId =
    (isLinkedTraceable ? route.runId : undefined) ?? (isShownUnasked && !route.runId ? latestId : undefined);
  const showTrace = (isShown: boolean): void => {
    setWantsTrace(isShown);
    navigate({ ...here, runId: isShown && !isWide ? latestId : undefined });
  };
  const change = (changes: Partial<Session>): Promise<void> => api.sessions.update(sessionId, changes).then(reload);
  const remove = async (): Promise<void> => {
    await api.sessions.delete(sessionId);
    navigate({ page: 'new' }, 'replaceState');
    await reloadSessions();
  };

  const title = INNER_TITLES[runs[0]?.trigger ?? ''] ?? titleOf(session, runs[0]?.user_message);
  const actions = (
    <>
      {agent === null && !read_only && (
        <SettingsButton
          settings={session}
          onSave={async (after, before) =>
            change(changesTo((await api.sessions.get(sessionId)) as Session, before, after))
          }
        />
      )}
      {!read_only && (
        <DeleteButton noun="session" onConfirm={remove}>
          Its runs stop, and are deleted with their traces. Memories stay.
        </DeleteButton>
      )}
      {latestId && !tracedId && <IconButton icon="trace" label="Show the trace" onClick={() => showTrace(true)} />}
    </>
  );
  return (
    <>
      <div className="session" inert={!isWide && tracedId !== undefined}>
        <SessionContext value={{ ...shared, ...chatViewer }}>
          <Page
            title={title}
            heading={read_only ? undefined : <SessionName name={title} onRename={(name) => change({ name })} />}
            actions={actions}
          >
            <SessionAbout canSwitchView={canSwitchView} />
            <Chat key={String(chatViewer.isEndUser)} list={list} tracedId={tracedId} />
          </Page>
        </SessionContext>
      </div>
      {tracedId && (
        <SessionContext value={{ ...shared, ...ownViewer }}>
          <TracePanel key={tracedId} runId={tracedId} onClose={() => showTrace(false)} />
        </SessionContext>
      )}
    </>
  );
}

/** By the trigger of the one run that such a session has. */
const INNER_TITLES: Record<string, string> = { agent: 'Child run', background: 'Background call' };
