import { type ReactNode, useState } from 'react';
import type { Step } from '../api/types.js';
import { useVerdict } from '../approvals/verdicts.js';
import { Arguments } from '../receipts/arguments.js';
import { MESSAGE_STEP } from '../receipts/sources.js';
import { Link } from '../routing/link.js';
import type { ApprovalSpan, StepSpan } from '../runs/spans.js';
import type { RunView } from '../runs/use-run.js';
import { useSession } from '../sessions/open-session.js';
import { formatCost, formatDuration, formatTime } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { CallDetail } from './call-detail.js';
import { partsOf } from './decisions.js';
import { Facts, Part, ReceiptsPart, Said, TextPart } from './parts.js';
import { covers, type Row } from './rows.js';
import { msBetween } from './wall-time.js';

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
        <span className="faint">
          {[row.at && formatTime(row.at, { timeStyle: 'medium' }), row.duration].filter(Boolean).join(' · ')}
        </span>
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
  const { runs } = useSession();
  const { span } = row;
  if (span?.kind === 'call') return <CallDetail runId={runId} call={span} />;
  if (span?.kind === 'approval') return <ApprovalDetail runId={runId} approval={span} />;
  if (span) return <StepDetail runId={runId} step={span.step} />;
  if (row.seq !== MESSAGE_STEP) {
    const written = [draft.text, ...draft.calls.map((call) => call && `${call.name} ${call.json}`)];
    return <TextPart title="So far" text={written.filter(Boolean).join('\n') || '…'} />;
  }
  const message = runs.find(({ id }) => id === runId)?.user_message;
  if (message === undefined) return <p className="muted">This message is not among the session's present ones.</p>;
  return <Said text={message} />;
}

function ApprovalDetail({ runId, approval }: { runId: string; approval: ApprovalSpan }): ReactNode {
  const { step, decision, neverRan } = approval;
  const { name, arguments: values, provenance } = step.payload;
  const edited = decision?.payload.arguments;
  return (
    <>
      <p className="muted">
        {decision ? <Decision asked={step} decision={decision} /> : 'No decision has been made.'}
        {neverRan && ' The run ended before the call began, so it never ran.'}
      </p>
      {edited && (
        <Part title="Arguments, as staff edited them">
          <Said text={JSON.stringify(edited, null, 2)} />
        </Part>
      )}
      <Part title={edited ? 'Arguments that the agent asked for' : 'Arguments'}>
        <Arguments runId={runId} values={values} receipts={provenance} />
      </Part>
      <ReceiptsPart runId={runId} toolName={name} receipts={provenance} />
      <TextPart title="Reason" text={decision?.payload.reason} />
      <TextPart title="Private note" text={decision?.payload.note} />
    </>
  );
}

function Decision({ asked, decision }: { asked: Step; decision: Step<'approval'> }): ReactNode {
  const waited = formatDuration(msBetween(asked, decision));
  return `${useVerdict(decision)} after ${waited}, on ${formatTime(decision.occurred_at, { timeStyle: 'medium' })}.`;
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
    case 'user_message':
      return (
        <>
          <p className="muted">
            It was sent while the run was under way{payload.turned_away && ', and no model sees it'}.
          </p>
          <Said text={payload.content} />
          <TextPart title="Answered with" text={payload.reply} />
        </>
      );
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
      if (payload.unanswered) return <p className="muted">Staff had the conversation, so the agent gave no answer.</p>;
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
      return (
        <>
          <p className="muted">The run was cancelled before it had an answer.</p>
          <TextPart title="Written by then" text={payload.partial} />
        </>
      );
  }
}
