import { HookFailure } from '#core';
import { ModelFailure } from '#llm';
import { closeOpenCalls, type NewStep, type Step, type StepPayloads } from '#runs';

export class RunFailure extends Error {
  constructor(
    readonly code: 'run_timeout' | 'too_many_attempts' | 'budget_exceeded',
    message: string,
  ) {
    super(message);
  }
}

export function timedOut(seconds: number): RunFailure {
  return new RunFailure('run_timeout', `The run did not end within RUN_TIMEOUT, ${seconds} s.`);
}

/** Whether a run may fail for it with no fault of the server's. */
export function isExpected(error: unknown): error is RunFailure | ModelFailure | HookFailure {
  return error instanceof RunFailure || error instanceof ModelFailure || error instanceof HookFailure;
}

/** The steps that end a run after an error. */
export function endingAfter(error: unknown, steps: readonly Step[]): NewStep[] {
  const payload: StepPayloads['run_failed'] = isExpected(error)
    ? { code: error.code, message: error.message }
    : { code: 'internal_error', message: "The server failed. Its log has the cause, under this run's id." };
  const closed = closeOpenCalls(steps, payload.code === 'run_timeout' ? 'timeout' : 'outcome_unknown');
  return [...closed, { step_type: 'run_failed', payload }];
}
