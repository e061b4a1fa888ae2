import type { ReactNode } from 'react';
import type { Run, Step } from '../api/types.js';
import { useSession } from '../sessions/open-session.js';
import { ActionButton } from '../ui/action-button.js';
import { Icon } from '../ui/icon.js';

/** Sends a failed run's messages again in its place, so that no call that it made is made twice. */
export function TryAgain({ run, steps }: { run: Run; steps: Step[] }): ReactNode {
  const { client, session, reloadRuns } = useSession();
  const joined = steps.flatMap((step) =>
    step.step_type === 'user_message' && !step.payload.turned_away ? step.payload.content : [],
  );
  const body = {
    message: [run.user_message, ...joined].join('\n\n'),
    attachments: run.attachments?.map(({ id }) => id),
    replace_from: run.id,
  };
  const send = (): Promise<void> =>
    client.runs.create(session.id, body, { idempotencyKey: `again-${run.id}` }).then(reloadRuns);
  return (
    <ActionButton className="button try-again" onPress={send}>
      <Icon name="retry" /> Try again
    </ActionButton>
  );
}
