import { type ReactNode, useCallback, useEffect } from 'react';
import { api } from '../api/client.js';
import { useLoad } from '../api/use-load.js';
import { navigate, type RunRoute } from '../routing/route.js';
import { Page } from '../shell/page.js';
import { Unavailable } from './unavailable.js';

/** Finds a run's session, and goes on to the run there. */
export function RunPage({ route }: { route: RunRoute }): ReactNode {
  const { runId } = route;
  const { data: run, error, reload } = useLoad(useCallback(() => api.runs.get(runId), [runId]));
  useEffect(() => {
    if (run) navigate({ ...route, page: 'session', sessionId: run.session_id }, 'replaceState');
  }, [run, route]);
  return (
    <Page title="Run">
      <Unavailable noun="run" error={error} retry={reload} />
    </Page>
  );
}
