import type { Step } from '../api/types.js';
import { endingOf } from './status.js';

/** Milliseconds on the run's clock, which starts with its first work and stands still while it waits for the outside. */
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
  waiting?: Step<'waiting'>;
  result?: Step<'tool_result'>;
  /** Its worker stopped while it ran. */
  wasInterrupted?: boolean;
}

export interface ApprovalSpan extends Timed {
  kind: 'approval';
  step: Step<'needs_approval'>;
  decision?: Step<'approval'>;
  /** It was not denied, and the run ended before the call began. */
  neverRan?: boolean;
}

export interface StepSpan extends Timed {
  kind: 'step';
  step: Exclude<Step, Step<'tool_call' | 'waiting' | 'signed_in' | 'tool_result' | 'needs_approval' | 'approval'>>;
  /** For a reply, the failed attempts before it. */
  retries?: Step<'llm_retry'>[];
}

export type Span = CallSpan | ApprovalSpan | StepSpan;

export interface Timeline {
  spans: Span[];
  /** The run's clock at its last step. */
  elapsed: number;
  /** The time of day at which the run's clock would have read 0, had it never stood still. */
  origin: number;
}

export function isScript({ step }: CallSpan): boolean {
  return step.payload.name === 'run_code' && typeof step.payload.arguments?.code === 'string';
}

/** The id of the script's call that made this one, or asked for this approval. */
export function scriptOf(span: Span): string | undefined {
  return span.kind === 'step' ? undefined : span.step.payload.parent_call_id;
}

/** When work began. Only the first worker's reply tells how long it took, so without one the wait in the queue counts too. */
function startOf(steps: Step[], submittedAt?: string): number {
  const first = steps[0] ? Date.parse(steps[0].occurred_at) : Date.now();
  const reply = steps.find(({ step_type }) => step_type === 'llm_call' || step_type === 'run_resumed');
  if (reply?.step_type === 'llm_call')
    return Math.min(first, Date.parse(reply.occurred_at) - reply.payload.duration_ms);
  return submittedAt ? Date.parse(submittedAt) : first;
}

/** Pairs each call with its result and each request for approval with its decision, and places them all in time. */
export function timelineOf(steps: Step[], submittedAt?: string): Timeline {
  const spans: Span[] = [];
  const calls = new Map<string, CallSpan>();
  const approvals = new Map<string, ApprovalSpan>();
  // The calls that wait for a person, an app or a service, and those that a worker or a child run is busy with.
  const parked = new Set<string>();
  const working = new Set<CallSpan>();
  let retries: Step<'llm_retry'>[] = [];
  let origin = startOf(steps, submittedAt);
  let now = 0;

  for (const step of steps) {
    const { seq } = step;
    const time = Date.parse(step.occurred_at);
    const before = now;
    if (parked.size && !working.size) origin = time - now;
    // Steps are stamped by different machines, whose clocks may disagree.
    now = Math.max(now, time - origin);

    switch (step.step_type) {
      case 'tool_call': {
        const call: CallSpan = { kind: 'call', seq, step, start: now };
        calls.set(step.payload.call_id, call);
        // A script works only while one of its calls does.
        if (!isScript(call)) working.add(call);
        spans.push(call);
        break;
      }
      case 'waiting': {
        const call = calls.get(step.payload.call_id) as CallSpan;
        call.waiting = step;
        if (step.payload.for === 'agent') break;
        working.delete(call);
        parked.add(step.payload.call_id);
        break;
      }
      case 'signed_in': {
        const call = calls.get(step.payload.call_id) as CallSpan;
        call.waiting = undefined;
        working.add(call);
        parked.delete(step.payload.call_id);
        break;
      }
      case 'tool_result': {
        const call = calls.get(step.payload.call_id) as CallSpan;
        call.result = step;
        call.end = now;
        // The duration of any other is that of its last attempt, or includes time that the clock leaves out.
        if (!call.waiting && !call.wasInterrupted && !isScript(call))
          call.start = Math.max(0, now - step.payload.duration_ms);
        working.delete(call);
        parked.delete(step.payload.call_id);
        break;
      }
      case 'needs_approval': {
        const approval: ApprovalSpan = { kind: 'approval', seq, step, start: now, end: now };
        approvals.set(step.payload.call_id, approval);
        parked.add(step.payload.call_id);
        spans.push(approval);
        break;
      }
      case 'approval':
        (approvals.get(step.payload.call_id) as ApprovalSpan).decision = step;
        parked.delete(step.payload.call_id);
        break;
      case 'llm_call':
        // Its duration includes the failed attempts, which have spans of their own.
        spans.push({
          kind: 'step',
          seq,
          step,
          retries,
          start: Math.max(before, now - step.payload.duration_ms),
          end: now,
        });
        retries = [];
        break;
      case 'llm_retry':
        retries.push(step);
        spans.push({ kind: 'step', seq, step, start: before, end: now });
        break;
      case 'run_resumed':
        for (const call of working) call.wasInterrupted = !call.waiting;
        spans.push({ kind: 'step', seq, step, start: before, end: now });
        break;
      default:
        spans.push({ kind: 'step', seq, step, start: now, end: now });
    }
  }
  if (endingOf(steps)) {
    for (const [id, approval] of approvals)
      approval.neverRan = !calls.has(id) && approval.decision?.payload.approved !== false;
  }
  return { spans, elapsed: now, origin };
}
