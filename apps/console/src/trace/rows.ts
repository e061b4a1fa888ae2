import type { Step } from '../api/types.js';
import { MESSAGE_STEP } from '../receipts/sources.js';
import { inFull, outcomeOf, unsourcedIn } from '../runs/call-outcome.js';
import { type ApprovalSpan, type CallSpan, scriptOf, type Span, type StepSpan } from '../runs/spans.js';
import { STATUSES, statusAfter, type Tone } from '../runs/status.js';
import { formatCount, formatDuration } from '../ui/format.js';
import type { IconName } from '../ui/icon.js';
import { summaryOf } from './decisions.js';
import { msBetween } from './wall-time.js';

interface Look {
  icon: IconName;
  tone: Tone;
  title: string;
  note?: string;
  /** In place of the note, where there is room. */
  longNote?: string;
  /** Set for what took time. */
  duration?: string;
  /** Its time was spent waiting for somebody else, which the timeline leaves out. */
  isWait?: boolean;
}

/** One line of the timeline. The message and a reply in progress are not steps, and have no `span`. */
export interface Row extends Look {
  seq: number;
  start: number;
  end?: number;
  span?: Span;
  /** The time of day at which it began. */
  at?: string | number;
}

export function messageRow(at?: string): Row {
  return { seq: MESSAGE_STEP, start: 0, end: 0, at, icon: 'message', tone: 'neutral', title: 'Message' };
}

export function draftRow(seq: number, start: number): Row {
  return { seq, start, icon: 'model', tone: 'accent', title: 'Model', note: 'replying…' };
}

/** In the order of their steps, but for a script's calls, which stand under it. */
export function rowsOf(spans: Span[]): Row[] {
  const inner = Map.groupBy(spans, scriptOf);
  const under = (span: Span): Span[] => (span.kind === 'call' && inner.get(span.step.payload.call_id)) || [];
  return (inner.get(undefined) ?? []).flatMap((span) => [span, ...under(span)]).map(rowOf);
}

export function rowOf(span: Span): Row {
  const { seq, start, end, step } = span;
  // A call and a request for approval are stored as they begin, and any other step once it is over.
  const at = Date.parse(step.occurred_at) - (span.kind === 'step' ? (end ?? start) - start : 0);
  return { seq, start, end, span, at, ...lookOf(span) };
}

/** Whether a step is part of a row. */
export function covers({ seq, span }: Row, step: number): boolean {
  if (span?.kind === 'call') return [seq, span.waiting?.seq, span.result?.seq].includes(step);
  return seq === step || (span?.kind === 'approval' && span.decision?.seq === step);
}

function lookOf(span: Span): Look {
  if (span.kind === 'step') return lookOfStep(span);
  return span.kind === 'call' ? lookOfCall(span) : lookOfApproval(span);
}

const listed = (...notes: (string | false | undefined)[]): string => notes.filter(Boolean).join(' · ');

function lookOfCall(span: CallSpan): Look {
  const { step, waiting, result, wasInterrupted } = span;
  const outcome = outcomeOf(span);
  const { icon, tone, label } = outcome;
  const again = wasInterrupted && result?.payload.error !== 'outcome_unknown' && 'started again';
  const isWait = waiting !== undefined && waiting.payload.for !== 'agent';
  const ms = result && (isWait || wasInterrupted) ? msBetween(step, result) : result?.payload.duration_ms;
  return {
    icon,
    tone,
    title: step.payload.step ?? step.payload.name,
    note: listed(label, again),
    longNote: listed(inFull(outcome), again),
    isWait,
    duration: result && icon !== 'refused' ? formatDuration(ms ?? 0) : undefined,
  };
}

function lookOfApproval({ step, decision, neverRan }: ApprovalSpan): Look {
  // The receipts are those of the agent's arguments, which an edit has replaced.
  const unsourced = decision?.payload.arguments ? undefined : unsourcedIn(step.payload.provenance);
  const verdict = decision?.payload.approved ? 'Approved' : 'Denied';
  return {
    icon: unsourced ? 'alert' : 'shield',
    tone: unsourced ? 'danger' : 'warning',
    title: decision ? verdict : 'Approval',
    note: listed(neverRan && 'never ran', decision?.payload.arguments && 'edited', unsourced, step.payload.name),
    duration: decision && formatDuration(msBetween(step, decision)),
    isWait: true,
  };
}

/** What was unusual about a reply, if anything. */
function remarksOn({ payload }: Step<'llm_call'>, retries: Step<'llm_retry'>[] = []): string {
  const isFallback = retries[0] !== undefined && retries[0].payload.model !== payload.model;
  return listed(
    isFallback && `fell back to ${payload.model}`,
    retries.length > 0 && `attempt ${retries.length + 1}`,
    payload.truncated && 'cut off',
    payload.withheld !== undefined && 'withheld',
  );
}

const ENDING_ICONS = {
  final_answer: 'done',
  needs_input: 'question',
  run_failed: 'alert',
  run_cancelled: 'stop',
} as const;

function lookOfStep({ step, retries, start, end = start }: StepSpan): Look {
  const duration = formatDuration(end - start);
  switch (step.step_type) {
    case 'llm_call': {
      const tokens = step.payload.tokens_used;
      const remarks = remarksOn(step, retries);
      return {
        icon: 'model',
        tone: remarks ? 'warning' : 'accent',
        title: 'Model',
        note: remarks || (tokens ? formatCount(tokens, 'token') : step.payload.model),
        duration,
      };
    }
    case 'llm_retry':
      return {
        icon: 'retry',
        tone: 'warning',
        title: 'Failed attempt',
        note: listed(step.payload.model, step.payload.code),
        duration,
      };
    case 'run_resumed':
      return { icon: 'retry', tone: 'warning', title: 'Taken over', note: `attempt ${step.payload.attempt}`, duration };
    case 'hook': {
      // An end user sees nothing of it.
      const { hook, refuse, retry, reply, handoff } = step.payload as Partial<typeof step.payload>;
      const tone = (refuse ?? retry ?? reply ?? handoff) ? 'warning' : 'neutral';
      return { icon: 'settings', tone, title: hook ? `Hook: ${hook}` : 'Hook', note: hook && summaryOf(step.payload) };
    }
    case 'user_message': {
      const { turned_away } = step.payload;
      const note = turned_away ? 'turned away' : 'joined the run';
      return { icon: 'message', tone: turned_away ? 'warning' : 'neutral', title: 'Message', note };
    }
    case 'memory_recall':
      return { icon: 'memory', tone: 'neutral', title: 'Memories', note: `${step.payload.memory_ids.length} recalled` };
    default: {
      const { label, tone } = STATUSES[statusAfter(step)];
      const { payload } = step;
      if ('unanswered' in payload)
        return { icon: 'person', tone: 'neutral', title: 'Left to staff', note: 'no answer' };
      const note = listed(
        'truncated' in payload && 'cut off',
        'provenance' in payload && unsourcedIn(payload.provenance),
      );
      return { icon: ENDING_ICONS[step.step_type], tone: note ? 'warning' : tone, title: label, note };
    }
  }
}
