import type { ReactNode } from 'react';
import { useAction } from '../api/use-action.js';
import { useSession } from '../sessions/open-session.js';
import { Icon } from '../ui/icon.js';
import { Failure } from '../ui/states.js';
import { SteadyButton } from '../ui/steady-button.js';

export function StopButton({ runId, label }: { runId: string; label: string }): ReactNode {
  const { client, reloadRuns } = useSession();
  const { run, isBusy, error } = useAction();
  return (
    <>
      <Failure error={error} />
      <SteadyButton aria-busy={isBusy} onClick={() => run(() => client.runs.cancel(runId).finally(reloadRuns))}>
        <Icon name="stop" /> {label}
      </SteadyButton>
    </>
  );
}
