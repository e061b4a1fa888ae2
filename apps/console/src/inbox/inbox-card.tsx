import { type ReactNode, useCallback, useState } from 'react';
import { api } from '../api/client.js';
import type { Approval } from '../api/types.js';
import { useLoad, usePolling } from '../api/use-load.js';
import { CallToDecide } from '../approvals/call-to-decide.js';
import { Changes } from '../approvals/changes.js';
import { DecisionForm } from '../approvals/decision-form.js';
import { EarlierDenials } from '../approvals/earlier-denials.js';
import { isOpen, loadOutcome, type Outcome } from '../approvals/outcomes.js';
import { Settled } from '../approvals/settled.js';
import { useCustomer } from '../desk/use-customer.js';
import { Waited } from '../desk/waited.js';
import { Link } from '../routing/link.js';
import { useWorkspace } from '../shell/workspace.js';
import { Icon } from '../ui/icon.js';
import { Failure } from '../ui/states.js';
import { loadRequest } from './request.js';

interface Props {
  approval: Approval;
  /** Whether the latest list of pending calls has it. */
  isListed: boolean;
  isCustomers?: boolean;
}

export function InboxCard({ approval, isListed, isCustomers }: Props): ReactNode {
  const { run_id, name, agent, root_session_id, created_at } = approval;
  const { waiting } = useWorkspace();
  const [attempt, setAttempt] = useState<{ isLate: boolean }>();
  const isInDoubt = !isListed || attempt !== undefined;
  const { data: outcome = 'pending', reload } = useLoad(
    useCallback(
      async (): Promise<Outcome> => (isInDoubt ? loadOutcome(approval.root_session_id, approval) : 'pending'),
      [isInDoubt, approval],
    ),
  );
  usePolling(reload, isInDoubt && isOpen(outcome));
  const request = useLoad(useCallback(() => loadRequest(approval), [approval]));
  const customer = useCustomer(approval);
  const isPending = outcome === 'pending';

  return (
    <section className={`inbox-card card ${isPending ? '' : 'settled'}`} aria-label={`Approval of ${name}`}>
      <header>
        <h3>
          <code>{name}</code>
        </h3>
        {agent !== null && (
          <span className="tag">
            <Icon name="model" /> <span className="clipped">{agent}</span>
          </span>
        )}
        {isCustomers && <span className="badge accent">The customer's to confirm</span>}
        {isPending && <Waited since={created_at} />}
      </header>
      <div className="context">
        {customer.name && (
          <p className="clipped">
            <b>{customer.name}</b> <span className="faint">{customer.details}</span>
          </p>
        )}
        {request.data?.messages.map((message, index) => (
          <p key={index} className="quoted muted" dir="auto">
            {message}
          </p>
        )) ?? <p className="faint">{!request.error && 'Loading the request…'}</p>}
        {isPending && <Failure error={request.error} retry={request.reload} />}
        <Link to={{ page: 'session', sessionId: root_session_id, runId: request.data?.runId }}>
          Open the conversation
        </Link>
      </div>
      <CallToDecide runId={run_id} call={approval} runs={request.data?.runs ?? []} />
      {isPending && <EarlierDenials sessionId={root_session_id} call={approval} />}
      <footer aria-live="polite">
        {isPending ? (
          <DecisionForm
            client={api}
            runId={run_id}
            call={approval}
            isCustomers={isCustomers}
            onDecided={(isLate) => {
              setAttempt({ isLate });
              return waiting.approvals.reload();
            }}
          />
        ) : (
          <Settled outcome={outcome} isLate={attempt?.isLate} />
        )}
        {typeof outcome === 'object' && outcome.asked_arguments && (
          <Changes before={outcome.asked_arguments} after={outcome.arguments ?? {}} />
        )}
      </footer>
    </section>
  );
}
