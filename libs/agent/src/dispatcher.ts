import type { Config } from '#config';
import { isInDoubt, storedResult } from '#runs';
import { ACCEPTED, type ToolContext } from '#tools';
import type { CallPlanner, Plan, ReadyCall } from './call-planner.js';
import { resultStep, waitingStep } from './call-steps.js';
import { executeTool } from './execute-tool.js';
import type { Brief, Journal } from './ports.js';
import type { CallState } from './trace.js';

/** Carries out the plan of each call of a reply: record, then act. */
export class Dispatcher {
  constructor(
    private readonly brief: Brief,
    private readonly journal: Journal,
    private readonly planner: CallPlanner,
    private readonly config: Config,
  ) {}

  /** Tools run side by side. Afterwards, each call that is still open waits. */
  async settle(calls: CallState[]): Promise<void> {
    if (calls.length) await this.planner.prepare();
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
    const { run, spec, user } = this.brief;
    const { PUBLIC_URL } = this.config.env;
    const context: ToolContext = {
      userId: run.user_id,
      sessionId: run.root_session_id ?? run.session_id,
      runId: run.id,
      agent: run.agent ?? undefined,
      endUser: user.endUser,
      idempotencyKey,
      // The key is in the query, which no log of ours holds.
      ...(callbackKey && { callbackUrl: `${PUBLIC_URL}/callbacks/${run.id}?key=${callbackKey}` }),
      signal: this.journal.signal,
    };
    const startedAt = performance.now();
    const ending = await executeTool(tool, args, context, this.config);
    // Whoever ends the run closes the calls that it cut off.
    if (!ending) return;
    // A callback shows that the service has the call, though its 202 was lost.
    const isAccepted =
      ending === ACCEPTED || (callbackKey && isInDoubt(ending) && (await this.brief.hasEarlyResult(call.id)));
    // Stored at once, so that a crash before the park leaves no doubt that the service has the call.
    if (isAccepted) this.journal.record(waitingStep(call, tool));
    else {
      const result = storedResult(ending.result, this.config, spec);
      this.journal.record(resultStep(call, tool, { ...ending, result }, performance.now() - startedAt));
    }
    void this.journal.commit();
  }
}
