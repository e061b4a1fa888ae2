import type { ReactNode } from 'react';
import { type AskedCall, CallToDecide } from '../approvals/call-to-decide.js';
import { DecisionForm } from '../approvals/decision-form.js';
import { EarlierDenials } from '../approvals/earlier-denials.js';
import { useSession } from '../sessions/open-session.js';
import { useHasRole } from '../shell/workspace.js';
import { Icon } from '../ui/icon.js';
import { useLateCall } from './late-decision.js';

interface Props {
  runId: string;
  call: AskedCall;
  mayDecide: boolean;
  onDecided?: () => unknown;
}

export function ApprovalCard({ runId, call, mayDecide, onDecided }: Props): ReactNode {
  const { client, runs, session, isEndUser, maySpeak } = useSession();
  const [, setLateCall] = useLateCall();
  const isCustomers = useHasRole('staff') && call.approver === 'user' && !maySpeak;
  const awaited = mayDecide ? 'needs your approval' : 'waits for staff to approve it';
  const noteDecision = (isLate: boolean): unknown => {
    setLateCall(() => (isLate ? { run_id: runId, call_id: call.call_id, name: call.name } : null));
    return onDecided?.();
  };
  return (
    <section className={`callout ${isCustomers ? 'neutral' : 'warning'}`} aria-label={`Approval of ${call.name}`}>
      <h2>
        <Icon name={isCustomers ? 'person' : 'shield'} />
        <span>
          <code>{call.name}</code> {isCustomers ? 'waits for the customer to confirm it' : awaited}
        </span>
      </h2>
      <CallToDecide runId={runId} call={call} runs={runs} />
      {!isEndUser && <EarlierDenials sessionId={session.id} call={call} />}
      {mayDecide && (
        <DecisionForm client={client} runId={runId} call={call} isCustomers={isCustomers} onDecided={noteDecision} />
      )}
    </section>
  );
}
