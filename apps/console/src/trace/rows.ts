import { MESSAGE_STEP } from '../receipts/sources.js';
import { inFull, outcomeOf } from '../runs/call-outcome.js';
import type { Span, StepSpan } from '../runs/spans.js';
import { STATUSES, statusAfter, type Tone } from '../runs/status.js';
import { formatCount, formatDuration } from '../ui/format.js';
import type { IconName } from '../ui/icon.js';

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
  const closing = span?.kind === 'call' ? span.result : span?.kind === 'approval' ? span.decision : undefined;
  return seq === step || closing?.seq === step;
}

function lookOf(span: Span): Look {
  if (span.kind === 'step') return lookOfStep(span);
  const { name } = span.step.payload;
  if (span.kind === 'call') {
    const outcome = outcomeOf(span);
    const { icon, tone, label } = outcome;
    const duration = span.result && icon !== 'refused' ? formatDuration(span.result.payload.duration_ms) : undefined;
    return { icon, tone, title: name, note: label, longNote: inFull(outcome), duration };
  }
  const verdict = span.decision?.payload.approved ? 'Approved' : 'Denied';
  return { icon: 'shield', tone: 'warning', title: span.decision ? verdict : 'Approval', note: name };
}

const ENDING_ICONS = {
  final_answer: 'done',
  needs_input: 'question',
  run_failed: 'alert',
  run_cancelled: 'stop',
} as const;

function lookOfStep({ step, start, end = start }: StepSpan): Look {
  const duration = formatDuration(end - start);
  switch (step.step_type) {
    case 'llm_call': {
      const tokens = step.payload.tokens_used;
      return {
        icon: 'model',
        tone: 'accent',
        title: 'Model',
        note: tokens ? formatCount(tokens, 'token') : step.payload.model,
        duration,
      };
    }
    case 'llm_retry':
      return { icon: 'retry', tone: 'warning', title: 'Failed attempt', note: step.payload.code, duration };
    case 'run_resumed':
      return { icon: 'retry', tone: 'warning', title: 'Taken over', note: `attempt ${step.payload.attempt}` };
    case 'waiting':
      return { icon: 'retry', tone: 'warning', title: 'Waiting', note: `for ${step.payload.for}` };
    case 'memory_recall':
      return { icon: 'memory', tone: 'neutral', title: 'Memories', note: `${step.payload.memory_ids.length} recalled` };
    default: {
      const { label, tone } = STATUSES[statusAfter(step)];
      return { icon: ENDING_ICONS[step.step_type], tone, title: label };
    }
  }
}
