import { useEffect, useState } from 'react';
import { api } from '../api/client.js';
import { useIsVisible } from '../ui/use-is-visible.js';

/** One of the user's, in a run that was under way while the page listened. */
export interface HeardMessage {
  id: string;
  run_id: string;
  content: string;
}

/**
 * Reloads the runs when a message comes or a run begins, parks or ends, and the session when its mode changes or it is
 * gone. A tab in the background holds no connection.
 */
export function useSessionEvents(
  sessionId: string,
  reloadRuns: () => Promise<void>,
  reloadSession: () => Promise<void>,
): HeardMessage[] {
  const isVisible = useIsVisible();
  const [heard, setHeard] = useState<HeardMessage[]>([]);
  useEffect(() => {
    if (!isVisible) return;
    const listening = new AbortController();
    const listen = async (): Promise<void> => {
      for await (const { event, data } of api.withSignal(listening.signal).sessions.events(sessionId)) {
        if (event === 'message' && data.author === 'user')
          setHeard((before) => (before.some(({ id }) => id === data.id) ? before : [...before, data]));
        // `ready` counts too, for what happened before this connection.
        if (event === 'ready' || event === 'mode') await reloadSession();
        await reloadRuns();
      }
    };
    // If the session has gone, loading it again says so.
    listen().catch(() => (listening.signal.aborted ? undefined : reloadSession()));
    return () => listening.abort();
  }, [sessionId, reloadRuns, reloadSession, isVisible]);
  return heard;
}
