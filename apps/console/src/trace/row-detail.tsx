import { type ReactNode, useState } from 'react';
import { Arguments } from '../receipts/arguments.js';
import { Highlighted } from '../receipts/highlighted.js';
import { Link } from '../routing/link.js';
import type { ApprovalSpan, StepSpan } from '../runs/spans.js';
import type { RunView } from '../runs/use-run.js';
import { useSession } from '../sessions/open-session.js';
import { formatDuration } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { CallDetail } from './call-detail.js';
import { Facts, Part, TextPart } from './parts.js';
import { covers, MESSAGE_ROW, type Row } from './rows.js';

interface Props {
  runId: string;
  row: Row;
  view: RunView;
}

export function RowDetail({ runId, row, view }: Props): ReactNode {
  const [isRaw, setIsRaw] = useState(false);
  const stored = isRaw ? view.steps?.filter(({ seq }) => covers(row, seq)) : undefined;
  return (
    <section className="detail" aria-label="Step" tabIndex={0}>
      <header className={row.tone}>
        <Icon name={row.icon} />
        <h3 className="clipped">{row.title}</h3>
        {row.note && <span className="badge">{row.longNote ?? row.note}</span>}
        <span className="faint">{row.duration}</span>
        {row.span && (
          <button type="button" className="button quiet" aria-pressed={isRaw} onClick={() => setIsRaw(!isRaw)}>
            JSON
          </button>
        )}
      </header>
      {stored ? (
        <pre className="block">{JSON.stringify(stored, null, 2)}</pre>
      ) : (
        <Body runId={runId} row={row} view={view} />
      )}
    </section>
  );
}

function Body({ runId, row, view: { draft } }: Props): ReactNode {
  const { route, runs } = useSession();
  const { span } = row;
  if (span?.kind === 'call') return <CallDetail runId={runId} call={span} />;
  if (span?.kind === 'approval') return <ApprovalDetail runId={runId} approval={span} />;
  if (span) return <StepDetail step={span.step} />;
  if (row !== MESSAGE_ROW) {
    const written = [draft.text, ...draft.calls.map((call) => call && `${call.name} ${call.json}`)];
    return <TextPart title="So far" text={written.filter(Boolean).join('\n') || '…'} />;
  }
  const message = runs.find(({ id }) => id === runId)?.user_message;
  if (message === undefined) return <p className="muted">This message is not among the session's present ones.</p>;
  return (
    <pre className="block">
      <Highlighted text={message} find={route.find} />
    </pre>
  );
}

function ApprovalDetail({ runId, approval: { step, decision } }: { runId: string; approval: ApprovalSpan }): ReactNode {
  const waited = decision && formatDuration(Date.parse(decision.occurred_at) - Date.parse(step.occurred_at));
  return (
    <>
      <p className="muted">
        {waited ? `Decided after ${waited}, which the timeline leaves out.` : 'No decision has been made.'}
      </p>
      <Part title="Arguments">
        <Arguments runId={runId} values={step.payload.arguments} />
      </Part>
      <TextPart title="Reason" text={decision?.payload.reason} />
    </>
  );
}

function StepDetail({ step: { step_type, payload } }: Pick<StepSpan, 'step'>): ReactNode {
  switch (step_type) {
    case 'llm_call':
      return (
        <>
          <Facts
            facts={{
              Model: payload.model,
              'Tokens in': payload.input_tokens,
              'Tokens out': payload.tokens_used - payload.input_tokens,
              'Of those, reasoning': payload.reasoning_tokens,
            }}
          />
          <TextPart title="Text" text={payload.content} />
          <TextPart title="Calls" text={payload.tool_calls.join('\n')} />
        </>
      );
    case 'llm_retry':
      return <TextPart title={`What went wrong with ${payload.model}`} text={payload.message} />;
    case 'memory_recall':
      return payload.memory_ids.map((memoryId, index) => (
        <Link key={memoryId} to={{ page: 'memories', memoryId }}>
          Memory {index + 1}
        </Link>
      ));
    case 'run_resumed':
      return <p className="muted">The run's worker stopped, and another went on from the stored steps.</p>;
    case 'final_answer':
      return <TextPart title="Answer" text={payload.content} />;
    case 'needs_input':
      return <TextPart title="Question" text={payload.question} />;
    case 'run_failed':
      return <TextPart title={payload.code} text={payload.message} />;
    case 'run_cancelled':
      return <p className="muted">The run was cancelled before it had an answer.</p>;
  }
}
