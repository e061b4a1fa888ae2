import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import type { Step } from '../api/types.js';
import { useAction } from '../api/use-action.js';
import { Arguments } from '../receipts/arguments.js';
import { Form, Input } from '../ui/form.js';
import { Icon } from '../ui/icon.js';
import { Failure } from '../ui/states.js';

export function ApprovalCard({ runId, step }: { runId: string; step: Step<'needs_approval'> }): ReactNode {
  const { call_id, name, arguments: values, provenance } = step.payload;
  const [reason, setReason] = useState('');
  const { run, isBusy, error } = useAction();
  const decide = (decision: { approved: boolean; reason?: string }): void =>
    run(() => api.approvals.decide(runId, call_id, decision));

  return (
    <section className="callout warning" aria-label={`Approval of ${name}`}>
      <h3>
        <Icon name="shield" />
        <span>
          <code>{name}</code> needs your approval
        </span>
      </h3>
      <Arguments runId={runId} values={values} receipts={provenance} />
      <Failure error={error} />
      <Form className="decision" onSubmit={() => decide({ approved: false, reason: reason.trim() || undefined })}>
        <Input
          aria-label="Reason for denying"
          placeholder="Reason, if you deny it"
          value={reason}
          onChange={setReason}
        />
        <button className="button" disabled={isBusy}>
          Deny
        </button>
        <button type="button" className="button primary" disabled={isBusy} onClick={() => decide({ approved: true })}>
          Approve
        </button>
      </Form>
    </section>
  );
}
