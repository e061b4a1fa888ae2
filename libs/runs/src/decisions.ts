// What the team's functions have decided, as a journal holds it.
import type { ModelChoice } from '#config';
import type { NewStep, RunOptions, StepPayloads } from './step.types.js';

export type Decision = StepPayloads['hook'];

export function decisionOf(steps: readonly NewStep[], hook: 'message' | 'prompt' | 'prepare'): Decision | undefined {
  for (const step of steps) {
    // Any later decision is about a message that joined the run.
    if (step.step_type === 'user_message') break;
    if (step.step_type === 'hook' && step.payload.hook === hook) return step.payload;
  }
  return undefined;
}

/** A run's options, without the words that `message` has turned away. */
export function admittedOptions(options: RunOptions, steps: readonly NewStep[]): RunOptions {
  const decision = decisionOf(steps, 'message');
  if (!decision) return options;
  const dropped = new Set(decision.dropped);
  return {
    ...options,
    history: options.history?.filter((_, place) => !dropped.has(place)),
    preface: decision.dropped_preface ? undefined : options.preface,
  };
}

/** An agent's model and settings, with what `prepare` has put over them. */
export function preparedModel(
  { model = null, settings }: ModelChoice,
  steps: readonly NewStep[],
): ModelChoice & { model: string | null } {
  const prepared = decisionOf(steps, 'prepare');
  return {
    model: prepared?.model ?? model,
    settings: prepared?.settings ? { ...settings, ...prepared.settings } : settings,
  };
}

/** The step that goes before a result which `result` gave. */
export function changedResult({ call_id, name, result }: StepPayloads['tool_result']): NewStep<'hook'> {
  return { step_type: 'hook', payload: { hook: 'result', call_id, name, result } };
}
