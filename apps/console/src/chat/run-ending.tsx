import type { ReactNode } from 'react';
import type { Ending } from '../runs/status.js';
import { formatTime } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Reply } from './reply.js';

interface Props {
  runId: string;
  ending: Ending;
  /** What can be done about a failure. */
  remedy?: ReactNode;
}

export function RunEnding({ runId, ending: { step_type, payload, occurred_at }, remedy }: Props): ReactNode {
  switch (step_type) {
    case 'final_answer':
      if (payload.unanswered) return <p className="caption left-to-staff">For staff · {formatTime(occurred_at)}</p>;
      if (payload.output !== undefined) return <pre className="block">{JSON.stringify(payload.output, null, 2)}</pre>;
      return (
        <>
          <Reply runId={runId} text={payload.content} receipts={payload.provenance} citations={payload.citations} />
          {payload.truncated && <p className="muted">The model was cut off here.</p>}
        </>
      );
    case 'needs_input':
      return (
        <section className="callout accent" aria-label="Question">
          <h2>
            <Icon name="question" /> The agent has a question
          </h2>
          <Reply runId={runId} text={payload.question} receipts={payload.provenance} />
        </section>
      );
    case 'run_failed':
      return (
        <section className="callout danger" aria-label="Failure">
          <h2>
            <Icon name="alert" /> The run failed <code className="badge">{payload.code}</code>
          </h2>
          <p className="plain">{payload.message}</p>
          {remedy}
        </section>
      );
    case 'run_cancelled':
      return <p className="muted">The run was cancelled.</p>;
  }
}
