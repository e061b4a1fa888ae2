import type { ReactNode } from 'react';
import { Link } from '../routing/link.js';
import type { Span } from '../runs/spans.js';
import type { RunView } from '../runs/use-run.js';
import { useSession } from '../sessions/open-session.js';
import { Markdown } from '../ui/markdown.js';
import { ApprovalCard } from './approval-card.js';
import { CallCard } from './call-card.js';

const MOST_SHOWN = 12;

/** What the model said on its way. A reply without calls is the run's ending, or was sent back. */
function remarkIn({ step }: Span): string | undefined {
  return step.step_type === 'llm_call' && step.payload.tool_calls.length ? step.payload.content.trim() : undefined;
}

/** A run's latest calls and remarks, and every call that waits for a decision. The trace has the rest. */
export function Activity({ runId, view: { spans, ending } }: { runId: string; view: RunView }): ReactNode {
  const { traceOf } = useSession();
  const told = spans.filter((span) => span.kind === 'call' || remarkIn(span));
  const leftOut = told.slice(0, -MOST_SHOWN);
  return (
    <>
      {leftOut[0] && (
        <Link className="trace-link" to={traceOf(runId, leftOut[0].seq)}>
          The trace has {leftOut.length.toLocaleString()} more before these
        </Link>
      )}
      {told
        .slice(-MOST_SHOWN)
        .map((span) =>
          span.kind === 'call' ? (
            <CallCard key={span.seq} runId={runId} call={span} />
          ) : (
            <Markdown key={span.seq} text={remarkIn(span) ?? ''} />
          ),
        )}
      {!ending &&
        spans.map(
          (span) =>
            span.kind === 'approval' &&
            !span.decision && <ApprovalCard key={span.seq} runId={runId} step={span.step} />,
        )}
    </>
  );
}
