import type { ReactNode } from 'react';
import type { Step } from '../api/types.js';
import { Link } from '../routing/link.js';
import { scriptOf, type Span } from '../runs/spans.js';
import type { RunView } from '../runs/use-run.js';
import { useSession } from '../sessions/open-session.js';
import { useHasRole } from '../shell/workspace.js';
import { Icon } from '../ui/icon.js';
import { Markdown } from '../ui/markdown.js';
import { ApprovalCard } from './approval-card.js';
import { CallCard } from './call-card.js';
import { Decided } from './decided.js';
import { Said } from './opening.js';
import { ResultCard } from './result-card.js';

const MOST_SHOWN = 12;

const isStep = (span: Span | undefined, type: Step['step_type']): boolean => span?.step.step_type === type;

/** Why the conversation went to staff at this span, if it did. An end user is given no reason. */
function handoffIn(span: Span): { reason?: unknown } | undefined {
  if (span.kind === 'call') {
    const { name, arguments: values } = span.step.payload;
    return name === 'hand_off' && span.result?.payload.error === null ? { reason: values?.reason } : undefined;
  }
  const { step_type, payload } = span.step;
  return step_type === 'hook' && payload.handoff ? { reason: payload.handoff } : undefined;
}

/** The part of a run that is conversation: messages that joined it, the replies that they overtook, and a handoff. */
function spokenIn({ spans, ending }: RunView): Span[] {
  const answer = ending?.step_type === 'final_answer' && spans.findLast((span) => isStep(span, 'llm_call'));
  const unhooked = spans.filter((span) => !isStep(span, 'hook') && !isStep(span, 'run_resumed'));
  const overtaken = unhooked.filter(
    (span, index) => isStep(span, 'llm_call') && span !== answer && isStep(unhooked[index + 1], 'user_message'),
  );
  return [...overtaken, ...spans.filter((span) => isStep(span, 'user_message') || handoffIn(span))];
}

function isWork(span: Span): boolean {
  if (span.kind !== 'step') return span.kind === 'call' || span.decision !== undefined;
  if (span.step.step_type !== 'llm_call') return false;
  // A reply without calls is the run's ending, or was sent back.
  const { tool_calls, content, withheld } = span.step.payload;
  return Boolean(withheld || (tool_calls.length && content.trim()));
}

/** All that was said in a run, its latest calls, remarks and decisions, and what waits for the viewer. */
export function Activity({ runId, view }: { runId: string; view: RunView }): ReactNode {
  const { spans, ending, progress } = view;
  const { traceOf, isEndUser } = useSession();
  const spoken = spokenIn(view);
  const work = spans.filter((span) => isWork(span) && !spoken.includes(span) && (isEndUser || !scriptOf(span)));
  const leftOut = work.slice(0, -MOST_SHOWN);
  const told = [...spoken, ...work.slice(-MOST_SHOWN)].sort((a, b) => a.seq - b.seq);
  return (
    <>
      {leftOut[0] && (
        <Link className="trace-link" to={traceOf(runId, leftOut[0].seq)}>
          The trace has {leftOut.length.toLocaleString()} more before these
        </Link>
      )}
      {told.map((span) => (
        <Told key={span.seq} runId={runId} span={span} progress={progress} />
      ))}
      {!ending && spans.map((span) => <Request key={span.seq} runId={runId} span={span} />)}
    </>
  );
}

function Told({ runId, span, progress }: { runId: string; span: Span } & Pick<RunView, 'progress'>): ReactNode {
  const { traceOf, route } = useSession();
  const handoff = handoffIn(span);
  if (handoff)
    return (
      <p className="aside accent">
        <Icon name="people" />
        <span>Handed to staff{typeof handoff.reason === 'string' && `: ${handoff.reason}`}</span>
      </p>
    );
  if (span.kind === 'call')
    return (
      <CallCard runId={runId} call={span} progress={span.result ? undefined : progress?.[span.step.payload.call_id]} />
    );
  if (span.kind === 'approval') return span.decision && <Decided approval={span} decision={span.decision} />;
  if (span.step.step_type === 'user_message') {
    const { content, reply } = span.step.payload;
    const find = route.runId === runId && route.step === span.seq ? route.find : undefined;
    return (
      <>
        <Said text={content} at={span.step.occurred_at} find={find} />
        {reply && <Markdown text={reply} />}
      </>
    );
  }
  const { content, withheld } = (span.step as Step<'llm_call'>).payload;
  if (!withheld) return content.trim() && <Markdown text={content.trim()} />;
  return (
    <Link className="aside warning" to={traceOf(runId, span.seq)}>
      <Icon name="refused" /> A reply was withheld
    </Link>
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
