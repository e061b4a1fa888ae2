import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { HookFailure, ignoreRefusal } from '#core';
import { Database } from '#database';
import { Outbox, type OutboxRow } from '#platform';
import { IS_WITHDRAWN } from '../replacement.js';
import { RunReader } from '../run-reader.js';
import { RunSubmitter } from '../run-submitter.js';
import { noticeOf, outcomeOfBackground, outcomeOfChild } from './inner-outcomes.js';
import { OutsideResults } from './outside-results.js';
import { Waits } from './waits.js';

// A call counts until the model has been told of its outcome, which may be in a turn that is still queued.
const PENDING_CALLS = `
  SELECT id, request_hash AS fingerprint FROM runs
  WHERE root_session_id = $1 AND trigger = 'background' AND (reported_turn IS NULL OR reported_turn > $2)
    AND NOT ${IS_WITHDRAWN}`;

const RESULTS_IN_A_ROW = `
  SELECT $2 - turn AS count FROM runs WHERE session_id = $1 AND turn <= $2 AND trigger <> 'result'
  ORDER BY turn DESC LIMIT 1`;

const LOCK_SESSION = `
  SELECT cleared_turn >= (SELECT turn FROM runs WHERE id = $2) OR (SELECT ${IS_WITHDRAWN} FROM runs WHERE id = $3) AS is_forgotten
  FROM sessions WHERE id = $1 FOR NO KEY UPDATE`;

/** A session's background calls, as seen from one of its turns. */
export interface BackgroundState {
  /** The run of each call whose outcome the model awaits, by the call's fingerprint. */
  pending: Map<string, string>;
  /** How many runs since the latest message were started by an outcome, this turn's included. */
  resultsInARow: number;
}

/** Passes on the endings of child runs and of background calls. */
@Injectable()
export class InnerRuns {
  constructor(
    private readonly reader: RunReader,
    private readonly waits: Waits,
    private readonly results: OutsideResults,
    private readonly submitter: RunSubmitter,
    private readonly outbox: Outbox,
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  async backgroundState(sessionId: string, turn: number): Promise<BackgroundState> {
    const calls = await this.database.query<{ id: string; fingerprint: string }>(PENDING_CALLS, [sessionId, turn]);
    const [results] = await this.database.query<{ count: number }>(RESULTS_IN_A_ROW, [sessionId, turn]);
    return {
      pending: new Map(calls.map(({ id, fingerprint }) => [fingerprint, id])),
      resultsInARow: results?.count ?? 0,
    };
  }

  /** A child's ending is the result of its parent's call. */
  async answerParent(childId: string): Promise<void> {
    const child = await this.reader.get(childId, 'options');
    const parentId = child.parent_run_id as string;
    const outcome = outcomeOfChild(childId, await this.reader.listSteps(childId));
    await this.results.fromChild(parentId, child.options.parent_call_id as string, outcome).catch((error: unknown) => {
      if (error instanceof HookFailure) return this.waits.fail(parentId, error);
      throw error;
    });
  }

  /** Submits the run that gives a background call's outcome to the model. The row goes in the same commit. */
  async report(row: OutboxRow): Promise<void> {
    const run = await this.reader.get(row.run_id, 'request_id', 'profile', 'options');
    const outcome = outcomeOfBackground(run.id, run.options.call!, await this.reader.listSteps(run.id));
    const submission = {
      onBusy: 'queue',
      message: noticeOf(outcome),
      options: { outcome, context: run.options.context },
      requestId: run.request_id,
      profile: run.profile ?? undefined,
    } as const;
    const name = run.agent as string;
    // During a deploy this worker may not know the agent yet, and the outcome must arrive all the same.
    const agent = this.config.agents.get(name) ?? { name, version: run.spec_id as string };
    await this.database.transaction(async (connection) => {
      const { user_id, root_session_id, parent_run_id } = run;
      // The session is locked first, as deleting it does.
      const [session] = await connection.query<{ is_forgotten: boolean }>(LOCK_SESSION, [
        root_session_id,
        parent_run_id,
        run.id,
      ]);
      if (!(await this.outbox.remove(row, connection))) return;
      const server = { kind: 'server', userId: user_id, trigger: 'result', agent, transaction: connection } as const;
      const accepted = session?.is_forgotten
        ? undefined
        : await this.submitter.submit(server, root_session_id as string, submission).catch(ignoreRefusal);
      await connection.query('UPDATE runs SET reported_turn = $2 WHERE id = $1', [run.id, accepted?.turn ?? 0]);
    });
  }
}
