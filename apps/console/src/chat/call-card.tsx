import type { ReactNode } from 'react';
import { Link } from '../routing/link.js';
import { inFull, outcomeOf } from '../runs/call-outcome.js';
import type { Draft } from '../runs/run-feed.js';
import type { CallSpan } from '../runs/spans.js';
import { useSession } from '../sessions/open-session.js';
import { Icon } from '../ui/icon.js';

export function CallCard({ runId, call }: { runId: string; call: CallSpan }): ReactNode {
  const { route, traceOf } = useSession();
  const { name, thought } = call.step.payload;
  const outcome = outcomeOf(call);
  const { tone, icon, label } = outcome;
  const isOpen = route.runId === runId && route.step !== undefined && [call.seq, call.result?.seq].includes(route.step);
  return (
    <Link className={`call ${tone}`} to={traceOf(runId, call.seq)} aria-current={isOpen}>
      {call.result ? <Icon name={icon} /> : <span className="spinner" />}
      <code>{name}</code>
      <span className="clipped muted">{thought}</span>
      {label && <span className="badge">{inFull(outcome)}</span>}
      <Icon name="chevron" />
    </Link>
  );
}

/** A call that the model is still writing. Its thought comes first, so it can be read before the JSON is whole. */
export function DraftCall({ name, json }: Draft['calls'][number]): ReactNode {
  const thought = /"thought"\s*:\s*"((?:[^"\\]|\\.)*)/.exec(json.slice(0, 1000))?.[1];
  return (
    <div className="call accent">
      <span className="spinner" />
      <code>{name}</code>
      <span className="clipped muted">{thought}</span>
    </div>
  );
}
