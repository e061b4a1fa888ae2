import { awaitedConnection, callsOf, changedResult, isInDoubt } from '#runs';
import { ACCEPTED, SignInNeeded, type ToolContext } from '#tools';
import { CallOutput } from './call-output.js';
import { CallPlanner, type Plan, type ReadyCall } from './call-planner.js';
import { resultStep, signInStep, waitingStep } from './call-steps.js';
import { executeTool } from './execute-tool.js';
import type { Brief, Journal } from '../ports.js';
import type { CallState, Run } from '../program.js';

/** Carries out the plan of each call of a reply: record, then act. */
export class Dispatcher {
  private readonly brief: Brief;
  private readonly journal: Journal;
  private readonly planner: CallPlanner;

  constructor(private readonly run: Run) {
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

  /** Tools run side by side. Afterwards, each call that is still open waits. */
  async settle(calls: CallState[]): Promise<void> {
    await this.planner.prepare();
    const plans: Plan[] = [];
    for (const call of calls) plans.push(await this.planner.plan(call, calls));
    // Only now: if a hook had failed, a recorded call would pass for one that may have started.
    for (const plan of plans) if (plan.kind !== 'wait') this.journal.record(...plan.steps);
    const starts = plans.filter((plan) => plan.kind === 'start');
    if (starts.length) {
      await this.journal.commit();
      await this.journal.confirmLease();
      this.journal.signal.throwIfAborted();
      // A hook's failure ends the run, but not before the other tools' results are known.
      const executed = await Promise.allSettled(starts.map((start) => this.execute(start)));
      this.journal.signal.throwIfAborted();
      for (const execution of executed) if (execution.status === 'rejected') throw execution.reason;
    }
    // Last, so that they are stored with the park: only a parked run can take an answer.
    for (const plan of plans) if (plan.kind === 'wait') this.journal.record(...plan.steps);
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
      const changed = await this.run.hooks.result(tool.name, args, ending);
      const result = policy.asStored(changed ?? ending.result);
      const step = resultStep(call, tool, { ...ending, result, attachments }, durationMs);
      if (tool.handsOff) step.handsOff = String(args.reason);
      this.journal.record(...(changed === undefined ? [] : [changedResult(step.payload)]), step);
    }
    void this.journal.commit();
  }
}
