import { Injectable } from '@nestjs/common';
import { Config, type RunsEndUser } from '#config';
import { HookFailure } from '#core';
import { Database } from '#database';
import { type KeptResult, RUNS_USER, Waits, withText } from '#runs';
import { Log } from '#telemetry';
import { type Subject, TeamFunctions } from './team-functions.js';

const SUBJECT = `
  SELECT runs.id, user_id, runs.session_id, root_session_id, agent, options, body AS spec, ${RUNS_USER}
  FROM runs JOIN specs ON specs.id = spec_id JOIN users ON users.id = user_id WHERE runs.id = $1`;

type Row = Subject['run'] & { spec: Subject['spec']; end_user: RunsEndUser | null };

/** Stores the results that were kept for a worker, once the team's `result` function has seen them. */
@Injectable()
export class KeptResults {
  constructor(
    private readonly waits: Waits,
    private readonly database: Database,
    private readonly config: Config,
    private readonly log: Log,
  ) {}

  async store(runId: string, { call_id, outcome }: KeptResult, signal: AbortSignal): Promise<void> {
    const { payload: call } = await this.waits.awaitedCall(runId, call_id);
    const [run] = await this.database.query<Row>(SUBJECT, [runId]);
    if (!run) return;
    const subject = { run, spec: run.spec, user: { endUser: run.end_user ?? undefined } };
    try {
      const changed = await new TeamFunctions(subject, this.config, signal).askAboutResult(
        call,
        call.arguments,
        outcome,
      );
      await this.waits.finish(runId, call_id, withText(outcome, changed ?? outcome.result), changed !== undefined);
    } catch (error) {
      if (!(error instanceof HookFailure)) throw error;
      this.log.warn('Run failed', { run_id: runId, code: error.code, reason: error.message, error: error.cause });
      await this.waits.fail(runId, error);
    }
  }
}
