import type { Step } from '../api/types.js';

/** Milliseconds on the run's clock, which starts with its first work and stands still while it waits for a person. */
interface Timed {
  /** The step that opens it. */
  seq: number;
  start: number;
  /** Unset while it goes on. */
  end?: number;
}

export interface CallSpan extends Timed {
  kind: 'call';
  step: Step<'tool_call'>;
  result?: Step<'tool_result'>;
}

export interface ApprovalSpan extends Timed {
  kind: 'approval';
  step: Step<'needs_approval'>;
  decision?: Step<'approval'>;
}

export interface StepSpan extends Timed {
  kind: 'step';
  step: Exclude<Step, Step<'tool_call' | 'tool_result' | 'needs_approval' | 'approval'>>;
}

export type Span = CallSpan | ApprovalSpan | StepSpan;

export interface Timeline {
  spans: Span[];
  /** The run's clock at its last step. */
  elapsed: number;
  /** The time of day at which the run's clock would have read 0, had it never stood still. */
  origin: number;
}

/** When work began. Only a reply tells how long it took, so until there is one the wait in the queue counts too. */
function startOf(steps: Step[], submittedAt?: string): number {
  const first = steps[0] ? Date.parse(steps[0].occurred_at) : Date.now();
  const reply = steps.find((step) => step.step_type === 'llm_call');
  if (reply) return Math.min(first, Date.parse(reply.occurred_at) - reply.payload.duration_ms);
  return submittedAt ? Date.parse(submittedAt) : first;
}

/** Pairs each call with its result and each request for approval with its decision, and places them all in time. */
export function timelineOf(steps: Step[], submittedAt?: string): Timeline {
  const spans: Span[] = [];
  const calls = new Map<string, CallSpan>();
  const undecided = new Map<string, ApprovalSpan>();
  let origin = startOf(steps, submittedAt);
  let now = 0;

  for (const step of steps) {
    const { seq } = step;
    const time = Date.parse(step.occurred_at);
    const before = now;
    if (undecided.size) origin = time - now;
    // Steps are stamped by different machines, whose clocks may disagree.
    now = Math.max(now, time - origin);

    switch (step.step_type) {
      case 'tool_call': {
        const span: CallSpan = { kind: 'call', seq, step, start: now };
        calls.set(step.payload.call_id, span);
        spans.push(span);
        break;
      }
      case 'tool_result':
        Object.assign(calls.get(step.payload.call_id) ?? {}, {
          result: step,
          start: Math.max(0, now - step.payload.duration_ms),
          end: now,
        });
        break;
      case 'needs_approval': {
        const span: ApprovalSpan = { kind: 'approval', seq, step, start: now, end: now };
        undecided.set(step.payload.call_id, span);
        spans.push(span);
        break;
      }
      case 'approval':
        Object.assign(undecided.get(step.payload.call_id) ?? {}, { decision: step });
        undecided.delete(step.payload.call_id);
        break;
      case 'llm_call':
        // Its duration includes the failed attempts, which have spans of their own.
        spans.push({ kind: 'step', seq, step, start: Math.max(before, now - step.payload.duration_ms), end: now });
        break;
      default:
        spans.push({ kind: 'step', seq, step, start: step.step_type === 'llm_retry' ? before : now, end: now });
    }
  }
  return { spans, elapsed: now, origin };
}
