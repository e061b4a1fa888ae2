import { isInDoubt } from '#runs';
import { ACCEPTED, type ToolContext } from '#tools';
import { CallPlanner, type Plan, type ReadyCall } from './call-planner.js';
import { resultStep, waitingStep } from './call-steps.js';
import { executeTool } from './execute-tool.js';
import type { Brief, Journal } from '../ports.js';
import type { CallState, Run } from '../program.js';

/** Carries out the plan of each call of a reply: record, then act. */
export class Dispatcher {
  private readonly brief: Brief;
  private readonly journal: Journal;
  private readonly planner: CallPlanner;

  constructor(run: Run) {
    this.brief = run.brief;
    this.journal = run.journal;
    this.planner = new CallPlanner(run);
  }

  /** Tools run side by side. Afterwards, each call that is still open waits. */
  async settle(calls: CallState[]): Promise<void> {
    await this.planner.prepare();
    const plans: Plan[] = [];
    for (const call of calls) {
      const plan = await this.planner.plan(call, calls);
      plans.push(plan);
      if (plan.kind !== 'wait') this.journal.record(...plan.steps);
    }
    const starts = plans.filter((plan) => plan.kind === 'start');
    if (starts.length) {
      await this.journal.commit();
      await this.journal.confirmLease();
      this.journal.signal.throwIfAborted();
      await Promise.all(starts.map((start) => this.execute(start)));
      this.journal.signal.throwIfAborted();
    }
    // Last, so that they are stored with the park: only a parked run can take an answer.
    for (const plan of plans) if (plan.kind === 'wait') this.journal.record(...plan.steps);
  }

  private async execute({ call, tool, args, callbackKey, idempotencyKey }: ReadyCall): Promise<void> {
    const { policy } = this.brief;
    const context: ToolContext = {
      ...this.brief.context,
      idempotencyKey,
      ...(callbackKey && { callbackUrl: policy.callbackUrlOf(callbackKey) }),
      signal: this.journal.signal,
    };
    const startedAt = performance.now();
    const ending = await executeTool(tool, args, context, policy);
    // Whoever ends the run closes the calls that it cut off.
    if (!ending) return;
    // A callback shows that the service has the call, though its 202 was lost.
    const isAccepted =
      ending === ACCEPTED || (callbackKey && isInDoubt(ending) && (await this.brief.hasEarlyResult(call.id)));
    // Stored at once, so that a crash before the park leaves no doubt that the service has the call.
    if (isAccepted) this.journal.record(waitingStep(call, tool));
    else {
      const result = policy.asStored(ending.result);
      this.journal.record(resultStep(call, tool, { ...ending, result }, performance.now() - startedAt));
    }
    void this.journal.commit();
  }
}
