import { createHash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { cleanText, messageOf, shorten, unlessAborted } from '#core';
import { type CallSteps, closeOpenCalls, type Ending, tokensForResult } from '#runs';
import { asJson, describeIssues, revived } from '#tools';
import type { WorkflowInput } from '../ports.js';
import type { CallState, Next, Program, Run } from '../program.js';
import { CallsOfCode } from './calls-of-code.js';
import { asWholeJson, flowOf, jsonOrText, type StepCall } from './flow.js';

const MOST_STEPS = 5000;
const LONGEST_NAME = 200;

const never = new Promise<never>(() => undefined);

/** Runs a team's function, whose steps are calls. A step is known by its name, so the code may change between two executions. */
export class WorkflowProgram implements Program {
  private readonly calls: CallsOfCode;
  private readonly names = new Set<string>();
  /** By their calls' ids. */
  private readonly awaited = new Map<string, () => void>();
  /** Results that its code has asked for and not been given, the earliest last. */
  private readonly ready: { seq: number; id: string }[] = [];
  private seenResults = 0;
  /** The steps whose tools are being looked up. */
  private readonly lookups = new Set<Promise<void>>();
  private outcome?: { json: string } | { error: string };
  private isBegun = false;
  private wake?: () => void;

  constructor(
    private readonly run: Run,
    private readonly input: WorkflowInput,
  ) {
    this.calls = new CallsOfCode(run.journal.steps);
  }

  async next(): Promise<Next> {
    if (!this.isBegun) void this.execute();
    for (;;) {
      await this.runOn();
      const more = new Promise<void>((resolve) => (this.wake = resolve));
      const hasFailed = this.outcome && 'error' in this.outcome;
      const calls = this.calls.owed.filter(({ recorded }) => recorded ?? !hasFailed);
      if (calls.length) return { to: 'call', calls, more };
      if (this.outcome) return { to: 'end', ending: await this.endingOf(this.outcome) };
      const { idleSeconds } = this.input;
      const timer = setTimeout(
        () => this.fail(`It came to no step and no end in ${idleSeconds} s.`),
        idleSeconds * 1000,
      );
      await unlessAborted(more, this.run.journal.signal).finally(() => clearTimeout(timer));
    }
  }

  private async execute(): Promise<void> {
    this.isBegun = true;
    const { workflow, input } = this.input;
    try {
      if (!workflow) throw new Error('The config no longer has this workflow.');
      const parsed = await workflow.input?.safeParseAsync(revived(workflow.input, input));
      if (parsed?.error) throw new Error(`Its input no longer fits: ${describeIssues(parsed.error, 'input')}.`);
      const flow = flowOf((call) => this.ask(call), this.run.brief, this.input);
      const json = asWholeJson(await workflow.run(parsed ? parsed.data : input, flow));
      this.outcome ??= { json };
      this.wake?.();
    } catch (error) {
      this.fail(messageOf(error));
    }
  }

  /** A misuse is not thrown, since the workflow's own code could catch that and go on. */
  private ask({ step, name, args = {}, variant = '', tool }: StepCall): Promise<CallSteps> {
    const problem = this.findProblem(step);
    if (problem) this.fail(problem);
    if (problem ?? this.outcome) return never;
    this.names.add(step);
    const id = createHash('sha256')
      .update(JSON.stringify([step, variant]))
      .digest('hex')
      .slice(0, 24);
    const asked: CallState = { id, name, step, arguments: asJson(args) };
    return new Promise((resolve) => {
      const lookup = Promise.resolve(tool())
        .then((found) => {
          const call = this.calls.add({ ...asked, tool: found });
          this.awaited.set(id, () => resolve(call));
          if (call.result) this.makeReady(id, call.result.seq);
        })
        .catch((error: unknown) => this.fail(messageOf(error)))
        .finally(() => this.lookups.delete(lookup));
      this.lookups.add(lookup);
      this.wake?.();
    });
  }

  private findProblem(step: unknown): string | undefined {
    if (typeof step !== 'string' || !step || step.length > LONGEST_NAME || cleanText(step) !== step)
      return `A step's name must be a text of 1 to ${LONGEST_NAME} characters.`;
    if (this.names.has(step)) return `Two steps have the name ${JSON.stringify(step)}.`;
    return this.names.size >= MOST_STEPS ? `It has over ${MOST_STEPS} steps.` : undefined;
  }

  /** Gives its code one result at a time, in their stored order, so that a race has the same winner each time. */
  private async runOn(): Promise<void> {
    const { calls, ready, lookups } = this;
    do {
      const { id = '' } = (!lookups.size && ready.pop()) || {};
      this.awaited.get(id)?.();
      this.awaited.delete(id);
      await nextTurn();
      await Promise.all(lookups);
      this.run.journal.signal.throwIfAborted();
      calls.catchUp();
      for (const { seq, payload } of calls.results.slice(this.seenResults))
        if (this.awaited.has(payload.call_id)) this.makeReady(payload.call_id, seq);
      this.seenResults = calls.results.length;
    } while (ready.length || lookups.size);
  }

  private makeReady(id: string, seq: number): void {
    this.ready.splice(this.ready.findLastIndex((other) => other.seq > seq) + 1, 0, { id, seq });
  }

  private fail(error: string): void {
    this.outcome ??= { error };
    this.wake?.();
  }

  private async endingOf(outcome: { json: string } | { error: string }): Promise<Ending> {
    const { brief, journal, hooks } = this.run;
    const text = await brief.policy.redact('json' in outcome ? outcome.json : outcome.error);
    // A crash cut them off, and a deploy has dropped them since.
    journal.record(...closeOpenCalls(journal.steps, 'outcome_unknown'));
    if ('json' in outcome)
      return hooks.ending({ step_type: 'final_answer', payload: { content: text, output: jsonOrText(text) } });
    const message = shorten(text, tokensForResult(brief.contextTokens));
    return { step_type: 'run_failed', payload: { code: 'workflow_error', message } };
  }
}
