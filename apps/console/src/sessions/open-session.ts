import { createContext, use } from 'react';
import type { Run, Session } from '../api/types.js';
import type { SessionRoute } from '../routing/route.js';
import type { RunFeed } from '../runs/run-feed.js';

/** What the chat and the trace of one session share. */
export interface OpenSession {
  session: Session;
  route: SessionRoute;
  /** Those that are loaded, oldest first. */
  runs: Run[];
  /** The oldest run that has not ended. Any later ones wait for it. */
  activeRun?: Run;
  reloadRuns: () => Promise<void>;
  feedOf: (runId: string) => RunFeed;
  /** The address of a run's trace, or of one step in it. */
  traceOf: (runId: string, step?: number, find?: string) => SessionRoute;
}

export const SessionContext = createContext<OpenSession | undefined>(undefined);

export function useSession(): OpenSession {
  return use(SessionContext) as OpenSession;
}
