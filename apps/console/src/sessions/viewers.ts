import { AgentCore } from 'agentcore/client';
import { BASE_PATH } from '../api/base-path.js';
import { api } from '../api/client.js';
import { fetchWithProgress } from '../api/upload-progress.js';
import { RunFeed } from '../runs/run-feed.js';
import type { Viewer } from './open-session.js';

export const END_USER_VIEW = 'end-user';

const RENEW_BEFORE_MS = 60_000;

type Token = Awaited<ReturnType<AgentCore['sessions']['createToken']>>;

/** A client whose token is made when it is first needed, and is kept only in memory. */
function clientWith(makeToken: () => Promise<Token>): AgentCore {
  let kept: Token | undefined;
  const token = async (): Promise<string> => {
    if (!kept || Date.parse(kept.expires_at) - Date.now() < RENEW_BEFORE_MS) kept = await makeToken();
    return kept.access_token;
  };
  return new AgentCore({ url: `${BASE_PATH}/`, token, fetch: fetchWithProgress });
}

/** For an admin. Making a token makes its end user, so it first fails if they have been erased. */
export function asEndUser(id: string): AgentCore {
  return clientWith(() => api.endUsers.get(id).then(() => api.endUsers.createToken(id)));
}

/** The token of an agent's session has an end user's view and rights. */
export function asSessionsUser(sessionId: string): AgentCore {
  return clientWith(() => api.sessions.createToken(sessionId));
}

export function viewerWith(client: AgentCore, maySpeak: boolean): Viewer {
  const feeds = new Map<string, RunFeed>();
  const feedOf = (id: string): RunFeed => {
    if (!feeds.has(id)) feeds.set(id, new RunFeed(client, id));
    return feeds.get(id) as RunFeed;
  };
  return { client, isEndUser: client !== api, maySpeak, feedOf };
}
