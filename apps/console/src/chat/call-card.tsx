import type { ReactNode } from 'react';
import { Arguments } from '../receipts/arguments.js';
import { Link } from '../routing/link.js';
import { inFull, outcomeOf } from '../runs/call-outcome.js';
import type { Draft } from '../runs/run-feed.js';
import type { CallSpan } from '../runs/spans.js';
import { useSession } from '../sessions/open-session.js';
import { Icon } from '../ui/icon.js';
import { readableJson } from '../ui/readable-json.js';

interface Props {
  runId: string;
  call: CallSpan;
  /** What its tool last said, while it runs. */
  progress?: string;
}

export function CallCard({ runId, call, progress }: Props): ReactNode {
  const { route, traceOf, isEndUser } = useSession();
  if (isEndUser) return <EndUsersCall runId={runId} call={call} progress={progress} />;
  const { name, step, thought } = call.step.payload;
  const outcome = outcomeOf(call);
  const { tone, icon, label } = outcome;
  const isOpen = route.runId === runId && route.step !== undefined && [call.seq, call.result?.seq].includes(route.step);
  return (
    <Link className={`call ${tone}`} to={traceOf(runId, call.seq)} aria-current={isOpen}>
      {call.result || call.waiting ? <Icon name={icon} /> : <span className="spinner" />}
      <code>{step ?? name}</code>
      <span className="clipped muted">{progress ?? thought}</span>
      {label && <span className="badge">{inFull(outcome)}</span>}
      <Icon name="chevron" />
    </Link>
  );
}

/** An end user learns that a tool runs, and more only if it is visible. */
function EndUsersCall({ runId, call, progress }: Props): ReactNode {
  const { name, arguments: values, client } = call.step.payload;
  const result = call.result?.payload.result;
  const { tone, icon, label } = outcomeOf(call);
  return (
    <>
      <div className={`call ${tone}`}>
        {call.result || call.waiting ? <Icon name={icon} /> : <span className="spinner" />}
        <code className="clipped">{name}</code>
        {progress && <span className="clipped muted">{progress}</span>}
        {label && <span className="badge">{label}</span>}
      </div>
      {values && !client && <Arguments runId={runId} values={values} />}
      {result && <pre className="block">{readableJson(result)}</pre>}
    </>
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
