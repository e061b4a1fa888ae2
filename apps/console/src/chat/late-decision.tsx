import { type ReactNode, useCallback } from 'react';
import { useLoad, usePolling } from '../api/use-load.js';
import { useStored } from '../api/use-stored.js';
import { type CallAddress, isOpen, loadOutcome } from '../approvals/outcomes.js';
import { Settled } from '../approvals/settled.js';
import { useSession } from '../sessions/open-session.js';

type LateCall = CallAddress & { name: string };

/** The call that the viewer decided too late. It is kept apart from its card, which goes as soon as anybody decides. */
export function useLateCall(): ReturnType<typeof useStored<LateCall | null>> {
  return useStored<LateCall | null>(`late.${useSession().session.id}`, null);
}

/** Tells the loser of a race who won it. */
export function LateDecision(): ReactNode {
  const sessionId = useSession().session.id;
  const [call, setCall] = useLateCall();
  const { data: outcome, reload } = useLoad(
    useCallback(async () => call && loadOutcome(sessionId, call), [sessionId, call]),
  );
  usePolling(reload, Boolean(outcome && isOpen(outcome)));
  if (!call || !outcome || outcome === 'pending') return null;
  return (
    <div className="late-decision column" role="alert">
      <p className="caption">
        Your decision on <code>{call.name}</code> came too late
      </p>
      <Settled outcome={outcome} isLate>
        <button type="button" className="text-button" onClick={() => setCall(() => null)}>
          Dismiss
        </button>
      </Settled>
    </div>
  );
}
