import type { AgentCore } from 'agentcore/client';
import type { ReactNode } from 'react';
import { hasStatus } from '../api/explain.js';
import { useAction } from '../api/use-action.js';
import { useStored } from '../api/use-stored.js';
import { Form, Input } from '../ui/form.js';
import { Failure } from '../ui/states.js';
import { SteadyButton } from '../ui/steady-button.js';

interface Props {
  client: AgentCore;
  runId: string;
  callId: string;
  /** Also called if somebody else was first, with `isLate` set. */
  onDecided?: (isLate: boolean) => unknown;
}

export function DecisionForm({ client, runId, callId, onDecided }: Props): ReactNode {
  const [reason, changeReason] = useStored(`reason.${runId}.${callId}`, '');
  const { run, isBusy, error } = useAction();
  const decide = (decision: { approved: boolean; reason?: string }): void =>
    run(async () => {
      try {
        await client.approvals.decide(runId, callId, decision);
      } catch (refusal) {
        if (hasStatus(refusal, 409)) await onDecided?.(true);
        throw refusal;
      }
      await onDecided?.(false);
    });

  return (
    <>
      <Failure error={error} />
      <Form className="decision" onSubmit={() => decide({ approved: false, reason: reason.trim() || undefined })}>
        <Input
          aria-label="Reason for denying"
          placeholder="Reason, if you deny it"
          value={reason}
          onChange={(typed) => changeReason(() => typed)}
        />
        <SteadyButton type="submit" aria-busy={isBusy}>
          Deny
        </SteadyButton>
        <SteadyButton className="button primary" aria-busy={isBusy} onClick={() => decide({ approved: true })}>
          Approve
        </SteadyButton>
      </Form>
    </>
  );
}
