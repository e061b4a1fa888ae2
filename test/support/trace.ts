import assert from 'node:assert/strict';
import type { Json } from './json.js';

export interface Step {
  seq: number;
  step_type: string;
  payload: Json;
  occurred_at: string;
}

/** Each ending's step type, and the status that it leaves. */
export const ENDINGS: Record<string, string> = {
  final_answer: 'completed',
  needs_input: 'needs_input',
  run_failed: 'failed',
  run_cancelled: 'cancelled',
};

/** A run as a client sees it: the body of `/status`, and that of `/steps`. */
export class Trace {
  constructor(
    readonly run: Json,
    readonly steps: Step[],
  ) {}

  get id(): string {
    return this.run.run_id;
  }

  get types(): string[] {
    return this.steps.map(({ step_type }) => step_type);
  }

  get calls(): Json[] {
    return this.payloads('tool_call');
  }

  /** In the order of their calls, whichever finished first. */
  get results(): Json[] {
    const results = this.payloads('tool_result');
    return this.calls.map(({ call_id }) => results.find((result) => result.call_id === call_id));
  }

  get errors(): (string | null)[] {
    return this.results.map(({ error }) => error);
  }

  payloads(type: string): Json[] {
    return this.steps.filter(({ step_type }) => step_type === type).map(({ payload }) => payload);
  }
}

/** Asserts what holds for every ended run, however it went. */
export function assertSound(trace: Trace): void {
  const { run, steps, types } = trace;
  const check = (holds: boolean, rule: string): void => {
    if (!holds) assert.fail(`Broken rule: ${rule}.\n${JSON.stringify(trace, null, 1).slice(0, 6000)}`);
  };
  const total = (field: string): number => trace.payloads('llm_call').reduce((sum, call) => sum + call[field], 0);
  const ending = steps.at(-1);

  check(
    steps.every(({ seq }, index) => seq === index + 1),
    'seq counts from 1 without gaps',
  );
  check(
    steps.every(({ occurred_at }) => Date.parse(occurred_at) > 0),
    'every step has a time',
  );
  check(run.step_count === steps.length, 'step_count counts the steps');
  check(types.filter((type) => type in ENDINGS).length === 1, 'there is exactly one ending');
  check(ENDINGS[ending!.step_type] === run.status, 'the last step is the ending that the status names');
  check(Date.parse(run.completed_at) >= Date.parse(run.created_at), 'completed_at is set, and not before created_at');
  check(
    trace.payloads('llm_call').every(({ iteration }, index) => iteration === index),
    'iterations count from 0, with one reply each',
  );
  const hasUnseenCalls =
    run.agent &&
    (run.status === 'cancelled' ||
      run.error?.code === 'hook_failed' ||
      types.includes('llm_retry') ||
      trace.calls.some(({ name }) => name === 'summarise_text'));
  if (hasUnseenCalls) check(run.tokens_used >= total('tokens_used'), "tokens_used covers the calls'");
  else check(run.tokens_used === total('tokens_used'), "tokens_used is the sum of the calls'");
  check(run.reasoning_tokens === total('reasoning_tokens'), "reasoning_tokens is the sum of the calls'");
  const answer = ending!.payload.unanswered ? null : ending!.payload.content;
  if (run.status === 'completed') check(run.final_answer === answer, 'final_answer is the last step');
  if (run.status === 'failed') check(run.error?.code === ending!.payload.code, "error has the last step's code");
  else check(run.error === null, 'only a failed run has an error');

  const open = new Map<string, string>();
  for (const { step_type, payload } of steps) {
    if (step_type === 'tool_call') open.set(payload.call_id, payload.name);
    if (step_type !== 'tool_result') continue;
    check(open.get(payload.call_id) === payload.name && open.delete(payload.call_id), 'a result answers one open call');
    check(['none', 'done', 'unknown'].includes(payload.outcome), 'a result has an outcome');
  }
  check(open.size === 0, 'every call has a result');
  check(new Set(trace.calls.map(({ call_id }) => call_id)).size === trace.calls.length, 'call ids are unique');
}
