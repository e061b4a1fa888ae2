import type { INestApplicationContext } from '@nestjs/common';
import { type Journal, journalInMemory } from '#agent';
import { Config } from '#config';
import { endingAfter, isExpected, Opening, Runner, TeamFunctions, timedOut } from '#engine';
import {
  callsOf,
  noticeOf,
  outcomeOfBackground,
  outcomeOfChild,
  resultStepsOf,
  SLEPT,
  storedResult,
  withText,
} from '#runs';
import { asResultText, ToolRegistry } from '#tools';
import { hasEnded, type RunInMemory, type RunsInMemory } from './runs-in-memory.js';
import type { StandIn } from './test-config.js';

/** Does for runs in memory what workers and the outbox do for stored ones. */
export class TestDriver {
  private readonly config: Config;

  /** `onFailure` is given the error that a run has failed for. */
  constructor(
    private readonly app: INestApplicationContext,
    private readonly runs: RunsInMemory,
    standIns: Record<string, StandIn>,
    private readonly onFailure: (run: RunInMemory, error: Error) => void,
  ) {
    this.config = app.get(Config);
    const inCode = new Set(this.config.file.codeTools.map(({ name }) => name));
    for (const [name, standIn] of Object.entries(standIns)) {
      if (inCode.has(name)) continue;
      app.get(ToolRegistry).replace(name, async (args, context) => asResultText(await standIn(args, context)));
    }
  }

  /** Until every run has ended or waits for somebody. */
  async settle(): Promise<void> {
    for (let run = this.runs.nextDue(); run; run = this.runs.nextDue()) {
      const known = run.steps.length;
      await this.attempt(run, (journal) => this.drive(run, journal));
      for (const { starts } of run.steps.slice(known)) if (starts) this.runs.addInner(run, starts);
      skipSleeps(run);
      await this.passOn(run);
    }
  }

  private async drive(run: RunInMemory, journal: Journal): Promise<void> {
    const admit = (): Promise<void> => Promise.resolve(void (run.is_held_back = false));
    const unopened = { run, spec: this.runs.specOf(run), user: this.runs.user, admit };
    if (await this.app.get(Opening).open(unopened, journal))
      await this.app.get(Runner).run(this.runs.factsOf(run), journal, journal.signal);
  }

  private async passOn(run: RunInMemory): Promise<void> {
    const { id, parent, options, steps } = run;
    if (!parent || !hasEnded(run)) return;
    if (options.call) {
      const outcome = outcomeOfBackground(id, options.call, steps);
      run.fingerprint = undefined;
      this.runs.addTurn(noticeOf(outcome), { outcome, context: options.context });
    } else if (!hasEnded(parent)) {
      await this.attempt(parent, (journal) => this.answer(parent, run, journal));
      await this.passOn(parent);
    }
  }

  private async answer(parent: RunInMemory, child: RunInMemory, journal: Journal): Promise<void> {
    const facts = this.runs.factsOf(parent);
    const call = callsOf(parent.steps).get(child.options.parent_call_id!)!.recorded!;
    const given = outcomeOfChild(child.id, child.steps);
    const outcome = withText(given, await this.config.redaction.text(given.result));
    const functions = new TeamFunctions(facts, this.config, journal.signal);
    const changed = await functions.askAboutResult(call.payload, call.payload.arguments, outcome);
    const stored = storedResult(withText(outcome, changed ?? outcome.result), this.config, facts.spec, call.payload);
    journal.record(...resultStepsOf(call, stored, changed !== undefined));
  }

  /** An error that is no way for a run to fail, such as a script that has run out, is the test's. */
  private async attempt(run: RunInMemory, work: (journal: Journal) => Promise<void>): Promise<void> {
    const { RUN_TIMEOUT } = this.config.env;
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(timedOut(RUN_TIMEOUT)), RUN_TIMEOUT * 1000);
    const journal = journalInMemory(controller.signal, run.steps);
    try {
      await work(journal);
    } catch (error) {
      journal.record(...endingAfter(error, run.steps));
      if (!isExpected(error)) throw error;
      this.onFailure(run, error);
    } finally {
      clearTimeout(timer);
    }
  }
}

function skipSleeps(run: RunInMemory): void {
  const journal = journalInMemory(new AbortController().signal, run.steps);
  for (const { recorded, waiting, result } of callsOf(run.steps).values())
    if (waiting?.payload.for === 'sleep' && !result) journal.record(...resultStepsOf(recorded!, SLEPT, false));
}
