import type { Env } from '#config';
import type { Ending, RunOptions } from '#runs';
import { asksInsteadOfAnswering } from './questions.js';
import type { Trace } from './trace.js';

/** How the run ends, or undefined if the model is to be asked. Every call of the latest reply is settled. */
export function findEnding(
  { iterations }: Trace,
  options: RunOptions,
  env: Pick<Env, 'MAX_ITERATIONS'>,
): Ending | undefined {
  const latest = iterations.at(-1);
  if (!latest) return undefined;
  const { content, calls } = latest;
  if (!calls.length) {
    return asksInsteadOfAnswering(content)
      ? { step_type: 'needs_input', payload: { question: content } }
      : { step_type: 'final_answer', payload: { content } };
  }
  const questions = calls.flatMap(({ question }) => question ?? []);
  if (questions.length) return { step_type: 'needs_input', payload: { question: questions.join('\n') } };

  const limit = Math.min(env.MAX_ITERATIONS, options.max_iterations ?? Infinity);
  if (iterations.length < limit) return undefined;
  return {
    step_type: 'run_failed',
    payload: { code: 'max_iterations', message: `The model gave no answer in ${limit} iterations.` },
  };
}
