import type { AgentCore } from 'agentcore/client';
import { createContext, use } from 'react';
import type { Run, Session } from '../api/types.js';
import type { Route, SessionRoute } from '../routing/route.js';
import type { RunFeed } from '../runs/run-feed.js';
import type { HeardMessage } from './use-session-events.js';

/** The address of a run's trace, or of one step in it. */
export type TraceOf = (runId: string, step?: number, find?: string) => Route;

/** Through whose eyes a session is seen. */
export interface Viewer {
  client: AgentCore;
  /** The server then leaves out of each step what an end user may not see. */
  isEndUser: boolean;
  maySpeak: boolean;
  feedOf: (runId: string) => RunFeed;
}

/** What the chat and the trace of one session share. */
export interface OpenSession extends Viewer {
  session: Session;
  route: SessionRoute;
  /** Those that are loaded, oldest first, with staff's replies. */
  runs: Run[];
  /** The oldest run that has not ended. Any later ones wait for it. */
  activeRun?: Run;
  heard: HeardMessage[];
  reloadRuns: () => Promise<void>;
  reloadSession: () => Promise<void>;
  traceOf: TraceOf;
}

export const SessionContext = createContext<OpenSession | undefined>(undefined);

export function useSession(): OpenSession {
  return use(SessionContext) as OpenSession;
}

export const traceOfAnyRun: TraceOf = (runId, step, find) => ({ page: 'run', runId, step, find });
