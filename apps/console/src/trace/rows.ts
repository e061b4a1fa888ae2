import type { Step } from '../api/types.js';
import { MESSAGE_STEP } from '../receipts/sources.js';
import { inFull, outcomeOf, unsourcedIn } from '../runs/call-outcome.js';
import type { ApprovalSpan, CallSpan, Span, StepSpan } from '../runs/spans.js';
import { STATUSES, statusAfter, type Tone } from '../runs/status.js';
import { formatCount, formatDuration } from '../ui/format.js';
import type { IconName } from '../ui/icon.js';
import { summaryOf } from './decisions.js';

interface Look {
  icon: IconName;
  tone: Tone;
  title: string;
  note?: string;
  /** In place of the note, where there is room. */
  longNote?: string;
  /** Set for what took time. */
  duration?: string;
}

/** One line of the timeline. The message and a reply in progress are not steps, and have no `span`. */
export interface Row extends Look {
  seq: number;
  start: number;
  end?: number;
  span?: Span;
}

export const MESSAGE_ROW: Row = {
  seq: MESSAGE_STEP,
  start: 0,
  end: 0,
  icon: 'message',
  tone: 'neutral',
  title: 'Message',
};

export function draftRow(seq: number, start: number): Row {
  return { seq, start, icon: 'model', tone: 'accent', title: 'Model', note: 'replying…' };
}

export function rowOf(span: Span): Row {
  return { seq: span.seq, start: span.start, end: span.end, span, ...lookOf(span) };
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
  const { step, result, wasInterrupted, start, end = start } = span;
  const outcome = outcomeOf(span);
  const { icon, tone, label } = outcome;
  const again = wasInterrupted && result?.payload.error !== 'outcome_unknown' && 'started again';
  const ms = wasInterrupted ? end - start : result?.payload.duration_ms;
  return {
    icon,
    tone,
    title: step.payload.name,
    note: listed(label, again),
    longNote: listed(inFull(outcome), again),
    duration: result && icon !== 'refused' ? formatDuration(ms ?? 0) : undefined,
  };
}

function lookOfApproval({ step, decision, neverRan }: ApprovalSpan): Look {
  const unsourced = unsourcedIn(step.payload.provenance);
  const verdict = decision?.payload.approved ? 'Approved' : 'Denied';
  return {
    icon: unsourced ? 'alert' : 'shield',
    tone: unsourced ? 'danger' : 'warning',
    title: decision ? verdict : 'Approval',
    note: listed(neverRan && 'never ran', unsourced, step.payload.name),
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
      const { hook, refuse, retry, reply } = step.payload as Partial<typeof step.payload>;
      const tone = (refuse ?? retry ?? reply) ? 'warning' : 'neutral';
      return { icon: 'settings', tone, title: hook ? `Hook: ${hook}` : 'Hook', note: hook && summaryOf(step.payload) };
    }
    case 'memory_recall':
      return { icon: 'memory', tone: 'neutral', title: 'Memories', note: `${step.payload.memory_ids.length} recalled` };
    default: {
      const { label, tone } = STATUSES[statusAfter(step)];
      const { payload } = step;
      const note = listed(
        'truncated' in payload && 'cut off',
        'provenance' in payload && unsourcedIn(payload.provenance),
      );
      return { icon: ENDING_ICONS[step.step_type], tone: note ? 'warning' : tone, title: label, note };
    }
  }
}
