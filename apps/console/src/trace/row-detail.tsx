import { type ReactNode, useState } from 'react';
import type { Step } from '../api/types.js';
import { useVerdict } from '../approvals/verdicts.js';
import { Arguments } from '../receipts/arguments.js';
import { Highlighted } from '../receipts/highlighted.js';
import { Link } from '../routing/link.js';
import type { ApprovalSpan, StepSpan } from '../runs/spans.js';
import type { RunView } from '../runs/use-run.js';
import { useSession } from '../sessions/open-session.js';
import { formatCost, formatDuration } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { CallDetail } from './call-detail.js';
import { partsOf } from './decisions.js';
import { Facts, Part, ReceiptsPart, TextPart } from './parts.js';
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
  if (span) return <StepDetail runId={runId} step={span.step} />;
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

function ApprovalDetail({ runId, approval }: { runId: string; approval: ApprovalSpan }): ReactNode {
  const { step, decision, neverRan } = approval;
  const { name, arguments: values, provenance } = step.payload;
  return (
    <>
      <p className="muted">
        {decision ? <Decision asked={step} decision={decision} /> : 'No decision has been made.'}
        {neverRan && ' The run ended before the call began, so it never ran.'}
      </p>
      <Part title="Arguments">
        <Arguments runId={runId} values={values} receipts={provenance} />
      </Part>
      <ReceiptsPart runId={runId} toolName={name} receipts={provenance} />
      <TextPart title="Reason" text={decision?.payload.reason} />
      <TextPart title="Private note" text={decision?.payload.note} />
    </>
  );
}

function Decision({ asked, decision }: { asked: Step; decision: Step<'approval'> }): ReactNode {
  const waited = formatDuration(Date.parse(decision.occurred_at) - Date.parse(asked.occurred_at));
  return `${useVerdict(decision)} after ${waited}, which the timeline leaves out.`;
}

function StepDetail({ runId, step: { step_type, payload } }: { runId: string; step: StepSpan['step'] }): ReactNode {
  const { session } = useSession();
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
              Cost: formatCost(payload.cost_usd ?? null),
            }}
          />
          <TextPart title="Text" text={payload.content} />
          <TextPart title="Withheld from the user" text={payload.withheld} />
          <TextPart title="Values with no source" text={payload.unsourced?.join('\n')} />
          <TextPart title="Calls" text={payload.tool_calls.join('\n')} />
        </>
      );
    case 'hook':
      return Object.entries(partsOf(payload)).map(([title, text]) => (
        <TextPart key={title} title={title} text={text} />
      ));
    case 'llm_retry':
      return <TextPart title={`What went wrong with ${payload.model}`} text={payload.message} />;
    case 'memory_recall':
      if (session.read_only) return <p className="muted">Only their owner can read these memories.</p>;
      return payload.memory_ids.map((id, index) => (
        <Link key={id} to={{ page: 'memories', id }}>
          Memory {index + 1}
        </Link>
      ));
    case 'run_resumed':
      return <p className="muted">The run's worker stopped, and another went on from the stored steps.</p>;
    case 'final_answer':
      return (
        <>
          <TextPart title="Answer" text={payload.content} />
          <ReceiptsPart runId={runId} receipts={payload.provenance} />
        </>
      );
    case 'needs_input':
      return (
        <>
          <TextPart title="Question" text={payload.question} />
          <ReceiptsPart runId={runId} receipts={payload.provenance} />
        </>
      );
    case 'run_failed':
      return <TextPart title={payload.code} text={payload.message} />;
    case 'run_cancelled':
      return <p className="muted">The run was cancelled before it had an answer.</p>;
  }
}
