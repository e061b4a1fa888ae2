import type { ReactNode } from 'react';
import type { Ending } from '../runs/status.js';
import { Icon } from '../ui/icon.js';
import { Markdown } from '../ui/markdown.js';

export function RunEnding({ ending: { step_type, payload } }: { ending: Ending }): ReactNode {
  switch (step_type) {
    case 'final_answer':
      if (payload.output !== undefined) return <pre className="block">{JSON.stringify(payload.output, null, 2)}</pre>;
      return (
        <>
          <Markdown text={payload.content} />
          {payload.truncated && <p className="muted">The model was cut off here.</p>}
        </>
      );
    case 'needs_input':
      return (
        <section className="callout accent" aria-label="Question">
          <h3>
            <Icon name="question" /> The agent has a question
          </h3>
          <Markdown text={payload.question} />
        </section>
      );
    case 'run_failed':
      return (
        <section className="callout danger" aria-label="Failure">
          <h3>
            <Icon name="alert" /> The run failed <code className="badge">{payload.code}</code>
          </h3>
          <p className="plain">{payload.message}</p>
        </section>
      );
    case 'run_cancelled':
      return <p className="muted">The run was cancelled.</p>;
  }
}
