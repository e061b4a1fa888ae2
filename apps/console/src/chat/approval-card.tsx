import type { ReactNode } from 'react';
import { type AskedCall, CallToDecide } from '../approvals/call-to-decide.js';
import { DecisionForm } from '../approvals/decision-form.js';
import { useSession } from '../sessions/open-session.js';
import { Icon } from '../ui/icon.js';

interface Props {
  runId: string;
  call: AskedCall;
  mayDecide: boolean;
  onDecided?: () => unknown;
}

export function ApprovalCard({ runId, call, mayDecide, onDecided }: Props): ReactNode {
  const { client, runs } = useSession();
  return (
    <section className="callout warning" aria-label={`Approval of ${call.name}`}>
      <h2>
        <Icon name="shield" />
        <span>
          <code>{call.name}</code> {mayDecide ? 'needs your approval' : 'waits for staff to approve it'}
        </span>
      </h2>
      <CallToDecide runId={runId} call={call} runs={runs} />
      {mayDecide && <DecisionForm client={client} runId={runId} callId={call.call_id} onDecided={onDecided} />}
    </section>
  );
}
