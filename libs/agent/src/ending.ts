import { type Ending, fingerprintOf } from '#runs';
import { asksInsteadOfAnswering } from './plain-questions.js';
import type { Brief } from './ports.js';
import type { Iteration, Trace } from './trace.js';

const LOOP_ITERATIONS = 5;
const OUTPUT_CORRECTIONS = 2;
const SOURCE_CORRECTIONS = 2;

const failure = (code: string, message: string): Ending => ({ step_type: 'run_failed', payload: { code, message } });

/** How the run ends, or undefined if the model is to be asked. Every call of the latest reply is settled. */
export function findEnding(trace: Trace, brief: Brief): Ending | undefined {
  const { maxIterations, maxTokens } = brief.spec;
  const { iterations, tokensUsed } = trace;
  const latest = iterations.at(-1);
  if (!latest) return undefined;
  if (brief.run.trigger === 'background')
    return { step_type: 'final_answer', payload: { content: latest.calls[0]?.result?.payload.result ?? '' } };
  if (!latest.ungrounded) {
    const questions = latest.calls.flatMap(({ question }) => question ?? []);
    if (questions.length) return { step_type: 'needs_input', payload: { question: questions.join('\n') } };
    if (!latest.calls.length && !latest.objection) return conclude(latest, brief);
  }

  if (iterations.filter(({ ungrounded }) => ungrounded).length > SOURCE_CORRECTIONS) {
    return failure('ungrounded_answer', `The reply still holds values with no source: ${latest.ungrounded}`);
  }
  if (iterations.filter(({ objection }) => objection).length > OUTPUT_CORRECTIONS) {
    return failure('invalid_output', `The reply still does not fit output_schema: ${latest.objection}`);
  }
  if (isLooping(iterations))
    return failure(
      'loop_detected',
      `The model made the same calls, with the same results, ${LOOP_ITERATIONS} times running.`,
    );
  if (tokensUsed >= maxTokens)
    return failure('max_tokens', `The run used ${tokensUsed} tokens of its ${maxTokens} without an answer.`);
  return iterations.length < maxIterations
    ? undefined
    : failure('max_iterations', `The model gave no answer in ${maxIterations} iterations.`);
}

function conclude({ content, output, isTruncated }: Iteration, { run, spec }: Brief): Ending {
  if (spec.outputSchema) return { step_type: 'final_answer', payload: { content, output } };
  if (isTruncated) return { step_type: 'final_answer', payload: { content, truncated: true } };
  return run.agent === null && asksInsteadOfAnswering(content, run.user_message, spec.prompt ?? '')
    ? { step_type: 'needs_input', payload: { question: content } }
    : { step_type: 'final_answer', payload: { content } };
}

function isLooping(iterations: readonly Iteration[]): boolean {
  if (iterations.length < LOOP_ITERATIONS) return false;
  const [latest, ...before] = iterations.slice(-LOOP_ITERATIONS).reverse() as [Iteration, ...Iteration[]];
  const mark = markOf(latest);
  return before.every((iteration) => markOf(iteration) === mark);
}

/** What an iteration did and learned, without its thoughts or the order of its calls and keys. */
function markOf({ calls }: Iteration): string {
  return calls
    .map(({ name, recorded, result }) => {
      const args = recorded?.payload.arguments ?? recorded?.payload.raw_arguments;
      return fingerprintOf(name, [args, result?.payload.result]);
    })
    .sort()
    .join('\n');
}
