import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { BUDGET_SPENT, Budgets, endingStatus, isProgress, Meters, type OwnedRun, RunLost } from '#runs';
import { Instruments, Log } from '#telemetry';
import { Briefing, userOf } from './briefing.js';
import { endingAfter, isExpected, RunFailure, timedOut } from './failures.js';
import { Opening } from './functions/opening.js';
import { FollowUps } from './follow-ups.js';
import { Leases } from './leases.js';
import { ObservedJournal } from './observed-journal.js';
import { Runner } from './runner.js';

class HandOver extends Error {}

/** Takes a claimed run, new or resumed, to its ending, to a park, or to the next worker. */
@Injectable()
export class RunDriver {
  /** One for each run. It stops the run's model calls, and leaves its tools to finish. */
  private readonly modelControllers = new Set<AbortController>();
  private isHandingOver = false;

  constructor(
    private readonly leases: Leases,
    private readonly opening: Opening,
    private readonly briefing: Briefing,
    private readonly runner: Runner,
    private readonly followUps: FollowUps,
    private readonly budgets: Budgets,
    private readonly meters: Meters,
    private readonly config: Config,
    private readonly log: Log,
    private readonly instruments: Instruments,
  ) {}

  async drive(run: OwnedRun): Promise<void> {
    const { claim } = run;
    const log = this.log.with({ request_id: claim.request_id, run_id: claim.id, session_id: claim.session_id });
    const { RUN_TIMEOUT } = this.config.env;
    const timeOut = (): void => run.abort(timedOut(RUN_TIMEOUT));
    // A workflow's time is kept for each of its steps.
    const timer = claim.options.workflow
      ? undefined
      : setTimeout(timeOut, Math.max(0, RUN_TIMEOUT * 1000 - run.activeMs));
    const modelController = new AbortController();
    run.signal.addEventListener('abort', () => modelController.abort(run.signal.reason));
    if (this.isHandingOver) modelController.abort(new HandOver());
    this.modelControllers.add(modelController);
    this.leases.hold(run);
    log.info(claim.is_takeover ? 'Run resumed' : 'Run started', { attempt: claim.attempt });
    const journal = new ObservedJournal(run, log, this.instruments);
    try {
      await this.work(run, journal, modelController.signal).catch((error: unknown) =>
        this.stopFor(error, run, journal, log),
      );
      const last = run.steps.at(-1);
      log.info('Run left this worker', {
        status: last && endingStatus(last.step_type),
        last_step: last?.step_type,
        active_ms: run.activeMs,
      });
    } catch (error) {
      if (!(error instanceof RunLost)) throw error;
      log.info('Run was cancelled or taken over');
      await this.countUnstoredReplies(run);
    } finally {
      journal.close();
      clearTimeout(timer);
      this.modelControllers.delete(modelController);
      this.leases.drop(run);
    }
  }

  /** Stops every model call, now and to come. Each run then stores its tools' results and goes to another worker. */
  handOverAll(): void {
    this.isHandingOver = true;
    for (const modelController of this.modelControllers) modelController.abort(new HandOver());
  }

  private async work(run: OwnedRun, journal: ObservedJournal, modelSignal: AbortSignal): Promise<void> {
    const { claim } = run;
    const { is_takeover, attempt, stalls } = claim;
    if (stalls > this.config.env.MAX_RUN_ATTEMPTS) {
      throw new RunFailure(
        'too_many_attempts',
        `The run was taken over ${stalls - 1} times without getting any further.`,
      );
    }
    if (is_takeover) {
      run.record({ step_type: 'run_resumed', payload: { attempt } });
      await run.commit();
    }
    const spent = await this.spentBeforeItBegins(run);
    if (spent) throw new RunFailure('budget_exceeded', BUDGET_SPENT[spent]);
    if (claim.replacing_turn && !run.steps.some(isProgress))
      await run.read(() => this.briefing.undoReplaced(run), modelSignal);
    const unopened = { run: claim, spec: claim.spec, user: userOf(claim), admit: () => run.admit() };
    if (!(await this.opening.open(unopened, journal))) return;
    const { tracing } = this.instruments;
    const { facts, window } = await tracing.within(run.claim, () => this.briefing.prepare(run, modelSignal));
    await tracing.within(run.claim, () => this.runner.run(facts, journal, modelSignal));
    this.followUps.afterRun(run, window);
  }

  /** A message may have waited while others spent the budget. A workflow may start thousands of agents, on its tenant's. */
  private async spentBeforeItBegins(run: OwnedRun): Promise<keyof typeof BUDGET_SPENT | undefined> {
    const { claim, steps } = run;
    const isHeldToBudget = claim.trigger === 'message' ? !claim.is_for_staff : claim.options.is_step;
    if (!isHeldToBudget || steps.some(({ step_type }) => step_type === 'llm_call')) return undefined;
    return run.read(() => this.budgets.findSpent({ ...claim, agent: claim.root_agent ?? claim.agent }));
  }

  /** Their text may have been streamed and read. */
  private async countUnstoredReplies({ claim, unstoredSteps }: OwnedRun): Promise<void> {
    for (const { step_type, payload } of unstoredSteps) {
      if (step_type !== 'llm_call') continue;
      const {
        model,
        tokens_used,
        input_tokens: input,
        reasoning_tokens: reasoning,
        cached_tokens: cached = 0,
      } = payload;
      const usage = { input, output: tokens_used - input, reasoning, cached, cacheWrite: 0 };
      await this.meters.ofRun(claim)({ model, usage, costUsd: payload.cost_usd });
    }
  }

  private async stopFor(error: unknown, run: OwnedRun, journal: ObservedJournal, log: Log): Promise<void> {
    if (error instanceof RunLost) throw error;
    if (error instanceof HandOver) return journal.commit().then(() => run.handOver());
    if (isExpected(error)) log.warn('Run failed', { code: error.code, reason: error.message, error: error.cause });
    else log.error('Run failed', { code: 'internal_error', error });
    run.record(...endingAfter(error, run.steps));
    await journal.commit();
  }
}
