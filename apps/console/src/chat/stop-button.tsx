import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { useAction } from '../api/use-action.js';
import { useSession } from '../sessions/open-session.js';
import { Icon } from '../ui/icon.js';
import { Failure } from '../ui/states.js';

export function StopButton({ runId, label }: { runId: string; label: string }): ReactNode {
  const { reloadRuns } = useSession();
  const { run, isBusy, error } = useAction();
  return (
    <>
      <Failure error={error} />
      <button
        type="button"
        className="button"
        disabled={isBusy}
        onClick={() => run(() => api.runs.cancel(runId).finally(reloadRuns))}
      >
        <Icon name="stop" /> {label}
      </button>
    </>
  );
}
