import { Injectable } from '@nestjs/common';
import { asOwner, type Caller, isCustomer } from '#auth';
import { Database } from '#database';
import { Refusal } from '#errors';
import { RunEndings } from '#telemetry';
import { closeOpenCalls } from './calls.js';
import { Amendments } from './journal/amendments.js';
import { orphansIn } from './journal/consequences.js';
import { DeltaLog, KEEP_UNFINISHED_SECONDS } from './live/delta-log.js';
import type { Feedback } from './run.entity.js';
import { RunQueue } from './run-queue.js';
import { RunReader } from './run-reader.js';
import { SessionReader, type TurnRange } from './session-reader.js';

/** Cancels and rates runs. */
@Injectable()
export class RunControl {
  constructor(
    private readonly reader: RunReader,
    private readonly sessionReader: SessionReader,
    private readonly amendments: Amendments,
    private readonly deltas: DeltaLog,
    private readonly database: Database,
    private readonly queue: RunQueue,
    private readonly endings: RunEndings,
  ) {}

  async cancel(caller: Caller, runId: string): Promise<void> {
    const { run, steps } = await this.amendments.amend(
      () => this.reader.find(caller, runId, 'request_id', 'user_message'),
      (known) => [...closeOpenCalls(known, 'cancelled'), { step_type: 'run_cancelled', payload: {} }],
    );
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

  /** Passes over those that have ended or are gone. */
  async cancelAll(userId: string, runIds: string[]): Promise<void> {
    for (const id of runIds) {
      await this.cancel(asOwner(userId), id).catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
      });
    }
  }

  /** A run has one rating: the latest. */
  async rate(caller: Caller, runId: string, feedback: Feedback): Promise<void> {
    const { id } = await this.reader.find(caller, runId);
    const values = [id, JSON.stringify(feedback), isCustomer(caller)];
    await this.database.query('UPDATE runs SET feedback = $2, is_rated_by_customer = $3 WHERE id = $1', values);
  }

  /** Removes the streamed text of a session's runs, which would otherwise outlive their rows. */
  async discardDeltas(sessionId: string): Promise<void> {
    await this.deltas.discard(await this.sessionReader.recent(sessionId, KEEP_UNFINISHED_SECONDS));
  }
}
