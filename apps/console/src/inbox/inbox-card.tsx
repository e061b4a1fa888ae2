import { type ReactNode, useCallback, useState } from 'react';
import { api } from '../api/client.js';
import type { Approval } from '../api/types.js';
import { useLoad, usePolling } from '../api/use-load.js';
import { CallToDecide } from '../approvals/call-to-decide.js';
import { DecisionForm } from '../approvals/decision-form.js';
import { verdictOf } from '../approvals/verdicts.js';
import { Link } from '../routing/link.js';
import { useHasRole, useWorkspace } from '../shell/workspace.js';
import { formatTime } from '../ui/format.js';
import { Icon } from '../ui/icon.js';

const RUNS_READ = 10;

/** `withdrawn` means that its run ended without a decision. */
type Outcome = Approval | 'pending' | 'withdrawn';

export function keyOf({ run_id, call_id }: Approval): string {
  return `${run_id}/${call_id}`;
}

async function outcomeOf(approval: Approval): Promise<Outcome> {
  const find = async (status: 'pending' | 'decided'): Promise<Approval | undefined> => {
    const { items } = await api.approvals.list({ status, session_id: approval.root_session_id, limit: 1000 });
    return items.find((other) => keyOf(other) === keyOf(approval));
  };
  // In this order, a decision that comes in between is still found.
  return (await find('pending')) ? 'pending' : ((await find('decided')) ?? 'withdrawn');
}

/** `isListed` is whether the latest page of pending calls has it. */
export function InboxCard({ approval, isListed }: { approval: Approval; isListed: boolean }): ReactNode {
  const { run_id, call_id, name, agent, end_user, root_session_id, session_id, created_at } = approval;
  const { pending } = useWorkspace();
  const [attempt, setAttempt] = useState<{ isLate: boolean }>();
  const isInDoubt = !isListed || attempt !== undefined;
  const { data: outcome = 'pending', reload } = useLoad(
    useCallback(async (): Promise<Outcome> => (isInDoubt ? outcomeOf(approval) : 'pending'), [isInDoubt, approval]),
  );
  usePolling(reload, isInDoubt && outcome === 'pending');

  const loadRuns = useCallback(() => api.sessions.runs(root_session_id, { limit: RUNS_READ }), [root_session_id]);
  const runs = useLoad(loadRuns).data?.items ?? [];
  const asking =
    runs.find((run) => run.id === run_id) ??
    runs.find((run) => run.trigger !== 'result' && run.created_at <= created_at);

  return (
    <section className={`inbox-card card ${outcome === 'pending' ? '' : 'settled'}`} aria-label={`Approval of ${name}`}>
      <header>
        <h2>
          <code>{name}</code>
        </h2>
        {agent !== null && (
          <span className="tag">
            <Icon name="model" /> <span className="clipped">{agent}</span>
          </span>
        )}
        <time className="faint" dateTime={created_at}>
          {formatTime(created_at)}
        </time>
      </header>
      <div className="context">
        {end_user !== null && <Customer id={end_user} />}
        <p className="quoted muted" dir="auto">
          {asking?.user_message ?? '…'}
        </p>
        <Link
          to={{
            page: 'session',
            sessionId: root_session_id,
            runId: session_id === root_session_id ? asking?.id : undefined,
          }}
        >
          Open the conversation
        </Link>
      </div>
      <CallToDecide runId={run_id} call={approval} runs={runs} />
      <footer aria-live="polite">
        {outcome === 'pending' ? (
          <DecisionForm
            client={api}
            runId={run_id}
            callId={call_id}
            onDecided={(isLate) => {
              setAttempt({ isLate });
              return pending.reload();
            }}
          />
        ) : (
          <Settled outcome={outcome} isLate={attempt?.isLate} />
        )}
      </footer>
    </section>
  );
}

function Customer({ id }: { id: string }): ReactNode {
  const isStaff = useHasRole('staff');
  const { data } = useLoad(useCallback(async () => (isStaff ? api.endUsers.get(id) : undefined), [id, isStaff]));
  const details = [data?.name ? id : '', ...Object.entries(data?.attributes ?? {}).map((entry) => entry.join(': '))];
  return (
    <p className="clipped">
      <b>{data?.name ?? id}</b> <span className="faint">{details.filter(Boolean).join(' · ')}</span>
    </p>
  );
}

function Settled({ outcome, isLate }: { outcome: Approval | 'withdrawn'; isLate?: boolean }): ReactNode {
  const { account } = useWorkspace();
  if (outcome === 'withdrawn') return <p className="notice neutral">The run ended before anybody decided.</p>;
  return (
    <p className={`notice ${outcome.approved ? 'good' : 'danger'}`}>
      <Icon name={outcome.approved ? 'check' : 'refused'} />
      <span>
        <b>{verdictOf(outcome, account)}</b>
        {isLate && ', just before your decision'}
        {(outcome.reason ?? outcome.note) && `: ${outcome.reason ?? outcome.note}`}
      </span>
    </p>
  );
}
