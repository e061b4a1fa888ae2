import type { AgentCore } from 'agentcore/client';
import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import { hasStatus } from '../api/explain.js';
import { useAction } from '../api/use-action.js';
import { useStored } from '../api/use-stored.js';
import { useHasRole } from '../shell/workspace.js';
import { Form, Input, Select } from '../ui/form.js';
import { Failure } from '../ui/states.js';
import { SteadyButton } from '../ui/steady-button.js';

const AUDIENCES: [string, string][] = [
  ['note', 'Only staff'],
  ['reason', 'Tell the agent and the customer'],
];

interface Props {
  client: AgentCore;
  runId: string;
  callId: string;
  /** Also called if somebody else was first, with `isLate` set. */
  onDecided?: (isLate: boolean) => unknown;
}

export function DecisionForm({ client, runId, callId, onDecided }: Props): ReactNode {
  const [text, changeText] = useStored(`reason.${runId}.${callId}`, '');
  const isStaff = useHasRole('staff') && client === api;
  const [isShared, setIsShared] = useState(false);
  const field = isStaff && !isShared ? 'note' : 'reason';
  const label = field === 'note' ? 'Private note for staff' : 'Reason, which the agent is told';
  const { run, isBusy, error } = useAction();
  const decide = (approved: boolean): void =>
    run(async () => {
      try {
        await client.approvals.decide(runId, callId, { approved, [field]: text.trim() || undefined });
      } catch (refusal) {
        if (hasStatus(refusal, 409)) await onDecided?.(true);
        throw refusal;
      }
      await onDecided?.(false);
    });

  return (
    <>
      <Failure error={error} />
      <Form className="decision" onSubmit={() => decide(false)}>
        <Input aria-label={label} placeholder={label} value={text} onChange={(typed) => changeText(() => typed)} />
        {isStaff && (
          <Select
            aria-label="Who reads it"
            options={AUDIENCES}
            value={field}
            onChange={(chosen) => setIsShared(chosen === 'reason')}
          />
        )}
        <SteadyButton type="submit" aria-busy={isBusy}>
          Deny
        </SteadyButton>
        <SteadyButton className="button primary" aria-busy={isBusy} onClick={() => decide(true)}>
          Approve
        </SteadyButton>
      </Form>
    </>
  );
}
