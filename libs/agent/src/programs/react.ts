import { type Ending, fingerprintOf, type RunSpec } from '#runs';
import { offerTool } from '#tools';
import type { Input } from '../ports.js';
import { callOrWait, type Next, type Program, type Run } from '../program.js';
import { Transcript } from '../requests/transcript.js';
import { ASK_USER } from './questions.js';
import { type Iteration, Trace } from './trace.js';

const LOOP_ITERATIONS = 5;
const OUTPUT_CORRECTIONS = 2;
const SOURCE_CORRECTIONS = 2;
const RETRIES = 2;

const failure = (code: string, message: string): Ending => ({ step_type: 'run_failed', payload: { code, message } });

/** Asks the model, makes the calls that it asks for, and asks again, until it answers or has a question. */
export class ReAct implements Program {
  private readonly trace: Trace;
  private readonly transcript: Transcript;

  constructor(
    private readonly run: Run,
    input: Input & { kind: 'turn' },
  ) {
    const { brief, journal, envelope, doneBefore } = run;
    const tools = brief.tools.map((tool) => offerTool(tool, envelope));
    if (brief.spec.askUser) tools.push(offerTool(ASK_USER, { ...envelope, grounding: 'off' }));
    const memoryIds = brief.memories.map(({ id }) => id);
    this.trace = new Trace(journal.steps, brief.spec.askUser);
    this.transcript = new Transcript(brief, this.trace, tools, {
      ...input,
      memoryIds,
      notes: doneBefore.notes(brief.contextTokens),
    });
  }

  async next(): Promise<Next> {
    const { trace, transcript, run } = this;
    if (trace.openCalls.length) return callOrWait(trace.openCalls);
    const ending = findEnding(trace, run.brief.spec);
    if (ending) return { to: 'end', ending: await run.hooks.ending(ending) };
    return { to: 'ask', iteration: trace.iterations.length, question: transcript };
  }
}

/** How the run ends, or undefined if the model is to be asked. Every call of the latest reply is settled. */
function findEnding(trace: Trace, spec: RunSpec): Ending | undefined {
  const { maxIterations, maxTokens } = spec;
  const { iterations, tokensUsed } = trace;
  const latest = iterations.at(-1);
  if (!latest) return undefined;
  if (!latest.ungrounded && !latest.retry) {
    const questions = latest.calls.flatMap(({ question }) => question ?? []);
    if (questions.length) return { step_type: 'needs_input', payload: { question: questions.join('\n') } };
    if (!latest.calls.length && !latest.objection) return conclude(latest, spec);
  }

  if (iterations.filter(({ ungrounded }) => ungrounded).length > SOURCE_CORRECTIONS) {
    return failure('ungrounded_answer', `The reply still holds values with no source: ${latest.ungrounded}`);
  }
  if (iterations.filter(({ objection }) => objection).length > OUTPUT_CORRECTIONS) {
    return failure('invalid_output', `The reply still does not fit output_schema: ${latest.objection}`);
  }
  if (iterations.filter(({ retry }) => retry).length > RETRIES) {
    return failure('reply_refused', `The function hooks.reply refused ${RETRIES + 1} replies.`);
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

function conclude({ content, output, isTruncated }: Iteration, spec: RunSpec): Ending {
  if (spec.outputSchema) return { step_type: 'final_answer', payload: { content, output } };
  return { step_type: 'final_answer', payload: { content, ...(isTruncated && { truncated: true }) } };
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
