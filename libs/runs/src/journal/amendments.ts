import { Injectable } from '@nestjs/common';
import { cleanJson, Refusal } from '#core';
import { callsOf, statusOfWaits } from '../calls.js';
import { LiveFeed } from '../live/live-feed.js';
import { RunReader, type RunState } from '../run-reader.js';
import { endingStatus, type NewStep, type Step } from '../step.types.js';
import { JournalWriter, numberSteps } from './journal-writer.js';

export function requireUnfinished<State extends RunState>(run: State): State {
  if (run.completed_at) throw new Refusal('conflict', 'run_ended', `The run has already ended as ${run.status}.`);
  return run;
}

/** Writes to a run by others than its worker. They are appends like a worker's, so they need no worker alive. */
@Injectable()
export class Amendments {
  constructor(
    private readonly reader: RunReader,
    private readonly writer: JournalWriter,
    private readonly feed: LiveFeed,
  ) {}

  /**
   * Appends what `plan` makes of the journal, and plans again if somebody got there first. It holds no lock. Unless
   * the run is parked, the steps must end it: a worker's journal has no room for another's steps.
   */
  async amend<State extends RunState>(
    find: () => Promise<State>,
    plan: (steps: Step[], run: State) => NewStep[],
  ): Promise<{ run: State; steps: Step[] }> {
    const known: Step[] = [];
    for (;;) {
      const run = requireUnfinished(await find());
      if (known.length < run.step_count) known.push(...(await this.reader.listSteps(run.id, known.length)));
      const steps = numberSteps(cleanJson(plan(known, run), Infinity), known.length);
      const status = endingStatus(steps.at(-1)?.step_type ?? '') ?? statusOfWaits(callsOf([...known, ...steps]));
      if (!(await this.writer.append({ run, fence: run.fence, stepCount: known.length, steps, status }))) continue;
      this.feed.announceSteps(run.id, steps);
      return { run, steps };
    }
  }
}
