import { Injectable } from '@nestjs/common';
import { asOwner, type Caller, isCustomer, isStaff } from '#auth';
import { Config } from '#config';
import { ignoreRefusal, Refusal } from '#core';
import { Database } from '#database';
import { RunEndings } from '#telemetry';
import { closeOpenCalls } from './calls.js';
import { Amendments } from './journal/amendments.js';
import { orphansIn } from './journal/consequences.js';
import { DeltaLog, DELTAS_PER_READ, KEEP_UNFINISHED_SECONDS } from './live/delta-log.js';
import { follows } from './live/frame.js';
import { ReplacedRuns } from './replacement.js';
import type { Feedback, Run } from './run.entity.js';
import { RunQueue } from './run-queue.js';
import { RunReader, type RunState } from './run-reader.js';
import { SessionReader, type TurnRange } from './session-reader.js';

interface CancelOptions {
  unlessStarted?: boolean;
}

/** Cancels and rates runs. */
@Injectable()
export class RunControl {
  constructor(
    private readonly reader: RunReader,
    private readonly sessionReader: SessionReader,
    private readonly replaced: ReplacedRuns,
    private readonly amendments: Amendments,
    private readonly deltas: DeltaLog,
    private readonly database: Database,
    private readonly queue: RunQueue,
    private readonly endings: RunEndings,
    private readonly config: Config,
  ) {}

  /** With `unlessStarted`, a run that has recorded a call is refused. */
  async cancel(caller: Caller, runId: string, { unlessStarted = false }: CancelOptions = {}): Promise<void> {
    const find = async (): Promise<RunState & Pick<Run, 'request_id' | 'user_message'> & { partial?: string }> => {
      const run = await this.reader.find(caller, runId, 'request_id', 'user_message');
      return { ...run, partial: run.status === 'running' ? await this.partialOf(run) : undefined };
    };
    const { run, steps } = await this.amendments.amend(find, (known, { partial }) => {
      if (unlessStarted && known.some(({ step_type }) => step_type === 'tool_call'))
        throw new Refusal('conflict', 'call_started', 'The call has started.');
      return [...closeOpenCalls(known, 'cancelled'), { step_type: 'run_cancelled', payload: { partial } }];
    });
    this.queue.signalCancel(run.id);
    this.endings.note(run, 'cancelled');
    // The outbox would too, but by then one of their calls might have been approved.
    await this.cancelAll(run.user_id, orphansIn(steps));
  }

  /** Cancels a session's unfinished runs, or only those of some turns. Its background calls go on. */
  async cancelSession(userId: string, sessionId: string, turns?: TurnRange): Promise<void> {
    // Newest first, so that ending one never lets the next start.
    await this.cancelAll(userId, (await this.sessionReader.unfinished(sessionId, turns)).reverse());
  }

  /** Cancels all that is under way for a session, its background calls too. */
  async stopSession(userId: string, sessionId: string): Promise<void> {
    await this.cancelSession(userId, sessionId);
    await this.cancelAll(userId, await this.sessionReader.unfinishedInner(sessionId));
  }

  /** Cancels the background calls of a session's replaced runs, but for those that have started. */
  async withdrawCalls(userId: string, sessionId: string): Promise<void> {
    const calls = await this.replaced.withdrawnCalls(sessionId);
    const ids = calls.flatMap(({ id, completed_at }) => (completed_at ? [] : id));
    await this.cancelAll(userId, ids, { unlessStarted: true });
  }

  /** Passes over those that have ended or are gone. */
  async cancelAll(userId: string, runIds: string[], options?: CancelOptions): Promise<void> {
    for (const id of runIds) await this.cancel(asOwner(userId), id, options).catch(ignoreRefusal);
  }

  /** A run has its user's latest rating, and staff's. */
  async rate(caller: Caller, runId: string, feedback: Feedback): Promise<void> {
    const { id, user_id, is_rated_by_customer } = await this.reader.find(caller, runId);
    const values = [id, JSON.stringify({ ...feedback, comment: await this.config.redaction.json(feedback.comment) })];
    // A session token's customer has the id of the account that made the token.
    if (isStaff(caller) && (user_id !== caller.userId || is_rated_by_customer)) {
      await this.database.query('UPDATE runs SET staff_feedback = $2 WHERE id = $1', values);
    } else {
      const sql = 'UPDATE runs SET feedback = $2, is_rated_by_customer = $3 WHERE id = $1';
      await this.database.query(sql, [...values, isCustomer(caller)]);
    }
  }

  /** Removes the streamed text of a session's runs, which would otherwise outlive their rows. */
  async discardDeltas(sessionId: string): Promise<void> {
    await this.deltas.discard(await this.sessionReader.recent(sessionId, KEEP_UNFINISHED_SECONDS));
  }

  /** What has been streamed of the reply that the model is writing. Its user has read that, and would miss it later. */
  private async partialOf({ id, step_count: seq }: RunState): Promise<string | undefined> {
    let text = '';
    for (let position = { seq, n: 0 }, isMore = true; isMore;) {
      const frames = (await this.deltas.read(id, position)) ?? [];
      isMore = frames.length === DELTAS_PER_READ;
      for (const frame of frames) {
        if (!follows(frame, position)) return text || undefined;
        position = frame;
        if (frame.event === 'content_delta') text += frame.data.delta;
      }
    }
    return text || undefined;
  }
}
