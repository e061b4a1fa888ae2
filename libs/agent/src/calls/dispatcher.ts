import { awaitedConnection, callsOf, changedResult, isInDoubt, isMadeByCode, isWaiting, type NewStep } from '#runs';
import { ACCEPTED, SignInNeeded, type ToolContext } from '#tools';
import { CallOutput } from './call-output.js';
import { AT_ONCE, CallPlanner, type Plan, type ReadyCall } from './call-planner.js';
import { resultStep, signInStep, waitingStep } from './call-steps.js';
import { executeTool } from './execute-tool.js';
import type { Brief, Journal } from '../ports.js';
import type { CallState, Next, Run } from '../program.js';

const COMMIT_DELAY_MS = 5;

/** Carries out the plan of each call: record, then act. */
export class Dispatcher {
  private readonly brief: Brief;
  private readonly journal: Journal;
  private readonly planner: CallPlanner;
  /** By their calls' ids, as the next is. They never reject. */
  private readonly running = new Map<string, Promise<void>>();
  /** The steps of calls that are to wait. */
  private readonly held = new Map<string, NewStep[]>();
  /** The child runs that code has asked for, which begin with the park. */
  private children = 0;
  private ended = 0;
  private failure?: Error;
  private commitTimer?: NodeJS.Timeout;

  constructor(
    private readonly run: Run,
    private readonly stopping: AbortSignal,
  ) {
    this.brief = run.brief;
    this.journal = run.journal;
    this.planner = new CallPlanner(run);
  }

  /** Ends the waits of calls whose user has signed in. The step is stored as they start, so a crash leaves them in doubt. */
  async noteSignIns(): Promise<void> {
    for (const [call_id, call] of callsOf(this.journal.steps)) {
      const connection = awaitedConnection(call);
      if (!connection || !(await this.brief.isConnected(connection))) continue;
      this.journal.record({ step_type: 'signed_in', payload: { call_id, connection } });
      this.planner.letStart(call_id);
    }
  }

  /** Starts what it can, and resolves once there is news. False if nothing runs and all wait, so that the run must park. */
  async advance({ calls, more }: Next & { to: 'call' }): Promise<boolean> {
    const { journal, running } = this;
    const endedBefore = this.ended;
    const plans = await this.plan(calls);
    // Only now: if a hook had failed, a recorded call would pass for one that may have started.
    for (const [call, plan] of plans) {
      if (plan.kind === 'wait') this.held.set(call.id, plan.steps);
      else journal.record(...plan.steps);
    }
    const starts = [...plans.values()].filter((plan) => plan.kind === 'start');
    if (starts.length) {
      await this.commit();
      await journal.confirmLease();
      journal.signal.throwIfAborted();
      for (const start of starts) this.launch(start);
    }
    const hasNews = this.ended > endedBefore || [...plans.values()].some(({ kind }) => kind === 'done');
    if (!hasNews && running.size) await Promise.race([...running.values(), more ?? []].flat());
    else if (!hasNews) {
      // Last, so that they are stored with the park: only a parked run can take an answer.
      for (const { id } of calls) journal.record(...(this.held.get(id) ?? []));
      return false;
    }
    journal.signal.throwIfAborted();
    if (this.failure) throw this.failure;
    return true;
  }

  async finish(): Promise<void> {
    await Promise.all(this.running.values());
    clearTimeout(this.commitTimer);
  }

  /** Of those that have not been planned. A model's calls all start together, and those of code as there is room. */
  private async plan(calls: CallState[]): Promise<Map<CallState, Plan>> {
    const plans = new Map<CallState, Plan>();
    if (this.failure) throw this.failure;
    let taken = this.running.size + this.children;
    for (const call of calls) {
      if (this.running.has(call.id) || this.held.has(call.id) || call.result || isWaiting(call)) continue;
      if (isMadeByCode(call)) {
        // There may be thousands, which another worker can go on with.
        this.stopping.throwIfAborted();
        if (taken >= AT_ONCE) break;
      }
      if (!plans.size) await this.planner.prepare();
      const plan = await this.planner.plan(call, calls);
      plans.set(call, plan);
      const isChild = plan.kind === 'wait' && plan.steps.some(({ starts }) => starts);
      if (isChild && isMadeByCode(call)) this.children += 1;
      if (plan.kind === 'start' || (isChild && isMadeByCode(call))) taken += 1;
    }
    return plans;
  }

  private launch(start: ReadyCall): void {
    const { id } = start.call;
    const execution = this.execute(start)
      .catch((error: Error) => void (this.failure ??= error))
      .finally(() => {
        this.running.delete(id);
        this.ended += 1;
      });
    this.running.set(id, execution);
  }

  /** Code makes its next call at once, and the two steps then share a commit. */
  private commitResultOf(call: CallState): void {
    if (!isMadeByCode(call)) return void this.journal.commit();
    this.commitTimer ??= setTimeout(() => void this.commit(), COMMIT_DELAY_MS);
  }

  private commit(): Promise<void> {
    clearTimeout(this.commitTimer);
    this.commitTimer = undefined;
    return this.journal.commit();
  }

  private async execute({ call, tool, args, callbackKey, idempotencyKey }: ReadyCall): Promise<void> {
    const { policy } = this.brief;
    const output = new CallOutput(this.run, call.id);
    const context: ToolContext = {
      ...this.brief.context,
      ...output.context,
      idempotencyKey,
      ...(callbackKey && { callbackUrl: policy.callbackUrlOf(callbackKey) }),
      signal: this.journal.signal,
    };
    const startedAt = performance.now();
    const ending = await executeTool(tool, args, context, policy);
    const durationMs = performance.now() - startedAt;
    const attachments = await output.close();
    // Whoever ends the run closes the calls that it cut off.
    if (!ending) return;
    if (ending instanceof SignInNeeded) {
      this.journal.record(signInStep(call, ending));
      return void this.journal.commit();
    }
    // A callback shows that the service has the call, though its 202 was lost.
    const isAccepted =
      ending === ACCEPTED || (callbackKey && isInDoubt(ending) && (await this.brief.hasEarlyResult(call.id)));
    // Stored at once, so that a crash before the park leaves no doubt that the service has the call.
    if (isAccepted) this.journal.record(waitingStep(call, tool));
    else {
      const changed = await this.run.hooks.result(call, args, ending);
      const stored = policy.asStored({ ...ending, result: changed ?? ending.result, attachments }, call);
      const step = resultStep(call, tool, stored, durationMs);
      if (tool.handsOff) step.handsOff = String(args.reason);
      this.journal.record(...(changed === undefined ? [] : [changedResult(step.payload)]), step);
    }
    this.commitResultOf(call);
  }
}
