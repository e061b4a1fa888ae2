import type { RunFailureCode } from '#core';
import { type Ending, fingerprintOf, replyOf, type RunSpec } from '#runs';
import { SCRIPT_TOOL } from '#tools';
import type { Input } from '../ports.js';
import type { CallState, Next, Program, Run } from '../program.js';
import { offeredTools } from '../requests/offered-tools.js';
import { Transcript } from '../requests/transcript.js';
import { Script } from './script.js';
import { type Iteration, Trace } from './trace.js';

const LOOP_ITERATIONS = 5;
const OUTPUT_CORRECTIONS = 2;
const SOURCE_CORRECTIONS = 2;
const RETRIES = 2;

const failure = (code: RunFailureCode, message: string): Ending => ({
  step_type: 'run_failed',
  payload: { code, message },
});

/** Asks the model, makes the calls that it asks for, and asks again, until it answers or has a question. */
export class ReAct implements Program {
  private readonly trace: Trace;
  private readonly transcript: Transcript;
  private readonly scripts = new Map<string, Script>();
  private wasEndingTried = false;

  constructor(
    private readonly run: Run,
    input: Input & { kind: 'turn' },
  ) {
    const { brief, journal, doneBefore } = run;
    const memoryIds = brief.memories.map(({ id }) => id);
    this.trace = new Trace(journal.steps, brief.spec.askUser);
    this.transcript = new Transcript(brief, this.trace, offeredTools(run), {
      ...input,
      memoryIds,
      notes: doneBefore.notes(brief.contextTokens),
    });
  }

  async next(): Promise<Next> {
    const { trace, transcript, run } = this;
    while (trace.openCalls.length) {
      const { length } = run.journal.steps;
      const calls = await this.owedCalls();
      // A script may have ended, or a tool while one computed.
      if (run.journal.steps.length === length) return { to: 'call', calls };
    }
    let ending = findEnding(trace, run.brief.spec);
    // An answer is stored only if no message is unread, so it needs no look at the inbox until that has failed.
    const looksAtInbox = ending ? this.wasEndingTried : true;
    if (looksAtInbox && (await this.readInbox(replyOf(ending)))) ending = findEnding(trace, run.brief.spec);
    this.wasEndingTried = ending !== undefined;
    if (ending) return { to: 'end', ending: await run.hooks.ending(ending) };
    return { to: 'ask', iteration: trace.iterations.length, question: transcript };
  }

  /** Those of the latest reply. A script that has begun stands for its own. */
  private async owedCalls(): Promise<CallState[]> {
    const owed: CallState[] = [];
    for (const call of this.trace.openCalls) {
      if (call.recorded && this.run.brief.spec.scripts && call.name === SCRIPT_TOOL.name) {
        if (!this.scripts.has(call.id)) this.scripts.set(call.id, new Script(this.run, call));
        owed.push(...(await this.scripts.get(call.id)!.owedCalls()));
      } else owed.push(call);
    }
    return owed;
  }

  /** Says whether it held anything. `reply` is the one that would have ended the run. */
  private async readInbox(reply: string | undefined): Promise<boolean> {
    const { journal, hooks } = this.run;
    const unread = await journal.unread();
    let overtaken = reply;
    for (const content of unread) {
      for (const step of await hooks.message(content)) {
        const overtakes = step.step_type === 'user_message' && !step.payload.turned_away && overtaken !== undefined;
        journal.record(overtakes ? { ...step, detail: { overtaken } } : step);
        if (overtakes) overtaken = undefined;
      }
    }
    return unread.length > 0;
  }
}

/** How the run ends, or undefined if the model is to be asked. Every call of the latest reply is settled. */
function findEnding(trace: Trace, spec: RunSpec): Ending | undefined {
  const { maxIterations, maxTokens } = spec;
  const { iterations, tokensUsed } = trace;
  const latest = iterations.at(-1);
  if (!latest) return undefined;
  if (!latest.ungrounded && !latest.retry && !latest.followedBy.length) {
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
  // A reply that a message overtook was not the model's to lose.
  return iterations.length - iterations.filter(({ followedBy }) => followedBy.length).length < maxIterations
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
function markOf({ calls, followedBy }: Iteration): string {
  return (
    followedBy.join() +
    calls
      .map(({ name, recorded, result }) => {
        const args = recorded?.payload.arguments ?? recorded?.payload.raw_arguments;
        return fingerprintOf(name, [args, result?.payload.result]);
      })
      .sort()
      .join('\n')
  );
}
