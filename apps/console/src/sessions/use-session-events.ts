import { useEffect } from 'react';
import { api } from '../api/client.js';
import { useIsVisible } from '../ui/use-is-visible.js';

/** Calls `onChange` when a run begins, parks or ends, whoever started it. A tab in the background holds no connection. */
export function useSessionEvents(sessionId: string, onChange: () => Promise<void>): void {
  const isVisible = useIsVisible();
  useEffect(() => {
    if (!isVisible) return;
    const listening = new AbortController();
    const listen = async (): Promise<void> => {
      const events = api.withSignal(listening.signal).sessions.events(sessionId)[Symbol.asyncIterator]();
      // `ready` counts too, for what happened before this connection.
      while (!(await events.next()).done) await onChange();
    };
    // If the session has gone, loading it again says so.
    listen().catch(() => (listening.signal.aborted ? undefined : onChange()));
    return () => listening.abort();
  }, [sessionId, onChange, isVisible]);
}
