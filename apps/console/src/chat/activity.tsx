import type { ReactNode } from 'react';
import type { Step } from '../api/types.js';
import { useVerdict } from '../approvals/verdicts.js';
import { Link } from '../routing/link.js';
import type { ApprovalSpan, Span } from '../runs/spans.js';
import type { RunView } from '../runs/use-run.js';
import { useSession } from '../sessions/open-session.js';
import { useHasRole } from '../shell/workspace.js';
import { Icon } from '../ui/icon.js';
import { Markdown } from '../ui/markdown.js';
import { ApprovalCard } from './approval-card.js';
import { CallCard } from './call-card.js';
import { ResultCard } from './result-card.js';

const MOST_SHOWN = 12;

function isTold(span: Span): boolean {
  if (span.kind !== 'step') return span.kind === 'call' || span.decision !== undefined;
  if (span.step.step_type !== 'llm_call') return false;
  // A reply without calls is the run's ending, or was sent back.
  const { tool_calls, content, withheld } = span.step.payload;
  return Boolean(withheld || (tool_calls.length && content.trim()));
}

/** A run's latest calls, remarks and decisions, and all that waits for the viewer. The trace has the rest. */
export function Activity({ runId, view: { spans, ending, progress } }: { runId: string; view: RunView }): ReactNode {
  const { traceOf } = useSession();
  const told = spans.filter(isTold);
  const leftOut = told.slice(0, -MOST_SHOWN);
  return (
    <>
      {leftOut[0] && (
        <Link className="trace-link" to={traceOf(runId, leftOut[0].seq)}>
          The trace has {leftOut.length.toLocaleString()} more before these
        </Link>
      )}
      {told.slice(-MOST_SHOWN).map((span) => (
        <Told key={span.seq} runId={runId} span={span} progress={progress} />
      ))}
      {!ending && spans.map((span) => <Request key={span.seq} runId={runId} span={span} />)}
    </>
  );
}

function Told({ runId, span, progress }: { runId: string; span: Span } & Pick<RunView, 'progress'>): ReactNode {
  const { traceOf } = useSession();
  if (span.kind === 'call')
    return (
      <CallCard runId={runId} call={span} progress={span.result ? undefined : progress?.[span.step.payload.call_id]} />
    );
  if (span.kind === 'approval') return span.decision && <Decided approval={span} decision={span.decision} />;
  const { content, withheld } = (span.step as Step<'llm_call'>).payload;
  if (!withheld) return <Markdown text={content.trim()} />;
  return (
    <Link className="aside warning" to={traceOf(runId, span.seq)}>
      <Icon name="refused" /> A reply was withheld
    </Link>
  );
}

function Decided({ approval, decision }: { approval: ApprovalSpan; decision: Step<'approval'> }): ReactNode {
  const verdict = useVerdict(decision);
  return (
    <p className={`aside ${approval.neverRan ? 'warning' : 'neutral'}`}>
      <Icon name="shield" />
      <span>
        {verdict}: <code>{approval.step.payload.name}</code>
        {approval.neverRan && ', which never ran'}
      </span>
    </p>
  );
}

/** The form for a call that waits for a decision, or for a client's result. */
function Request({ runId, span }: { runId: string; span: Span }): ReactNode {
  const { isEndUser, maySpeak } = useSession();
  const isStaff = useHasRole('staff') && !isEndUser;
  if (span.kind === 'approval' && !span.decision) {
    const call = span.step.payload;
    return <ApprovalCard runId={runId} call={call} mayDecide={isStaff || call.approver !== 'staff'} />;
  }
  const needsResult = span.kind === 'call' && span.waiting?.payload.for === 'client' && !span.result;
  return needsResult && maySpeak && <ResultCard runId={runId} call={span} />;
}
