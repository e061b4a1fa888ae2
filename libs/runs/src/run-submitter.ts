import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { Config } from '#config';
import { Database, isUniqueViolation, type Queryable } from '#database';
import { limitReached, notFound, Refusal } from '#errors';
import type { Run, RunOptions } from './run.entity.js';
import { RunControl } from './run-control.js';
import { RunQueue } from './run-queue.js';
import type { RunScope } from './run-reader.js';

export const ON_BUSY = ['queue', 'reject', 'interrupt'] as const;
export type OnBusy = (typeof ON_BUSY)[number];

export interface Submission {
  message: string;
  onBusy: OnBusy;
  options: RunOptions;
  requestId: string;
  idempotencyKey?: string;
}

type Accepted = Pick<Run, 'id' | 'status' | 'turn'>;

// Taking the turn locks the session's row, so turns are in the order of their commits. Under "reject" a turn
// that was taken after our snapshot counts as busy too: that run is not in the snapshot, but has just begun.
const INSERT_RUN = `
  WITH seen AS (
    SELECT last_turn,
      EXISTS (SELECT FROM runs WHERE session_id = $2 AND completed_at IS NULL) AS is_busy,
      EXISTS (SELECT FROM runs WHERE session_id = $2 AND turn = last_turn AND status = 'needs_input') AS has_asked
    FROM sessions WHERE id = $2 AND user_id = $1
  ), taken AS (
    UPDATE sessions SET last_turn = sessions.last_turn + 1 FROM seen
    WHERE id = $2 AND NOT ($3 AND (is_busy OR sessions.last_turn <> seen.last_turn))
    RETURNING sessions.last_turn AS turn, has_asked AND sessions.last_turn = seen.last_turn + 1 AS is_answer
  )
  INSERT INTO runs (user_id, session_id, turn, is_answer, user_message, options, request_id, idempotency_key, request_hash)
  SELECT $1, $2, turn, is_answer, $4, $5, $6, $7, $8 FROM taken
  RETURNING id, status, turn`;

const FIND_BY_KEY = `
  SELECT runs.id, status, turn, request_hash FROM sessions
  LEFT JOIN runs ON session_id = sessions.id AND idempotency_key = $3
  WHERE sessions.id = $2 AND sessions.user_id = $1`;

const COUNT_ACTIVE = `
  SELECT count(*)::int FROM runs WHERE user_id = $1 AND completed_at IS NULL AND session_id IS DISTINCT FROM $2`;

const RETRY_AFTER_SECONDS = 5;

/** Accepts runs. The stored row is the promise; the job only wakes a worker. */
@Injectable()
export class RunSubmitter {
  constructor(
    private readonly database: Database,
    private readonly queue: RunQueue,
    private readonly control: RunControl,
    private readonly config: Config,
  ) {}

  async submit(scope: RunScope, sessionId: string, submission: Submission): Promise<Accepted> {
    if (!isUUID(sessionId, 'loose') || (scope.sessionId ?? sessionId) !== sessionId) throw notFound('session');
    const outcome = await this.insertWithinCap(scope.userId, sessionId, submission).catch((error: unknown) => {
      if (isUniqueViolation(error)) return busy();
      throw error;
    });
    const run =
      outcome instanceof Refusal ? await this.findRepeated(scope.userId, sessionId, submission, outcome) : outcome;
    // Also for a repeat, whose first try may have stopped between the insert and this.
    if (submission.onBusy === 'interrupt') await this.control.cancelSession(scope.userId, sessionId, run.turn);
    this.queue.wake(run.id);
    return run;
  }

  private insertWithinCap(userId: string, sessionId: string, submission: Submission): Promise<Accepted | Refusal> {
    const { RATE_LIMIT_ENABLED, MAX_ACTIVE_RUNS_PER_USER: cap } = this.config.env;
    if (!RATE_LIMIT_ENABLED) return insert(this.database, userId, sessionId, submission);
    return this.database.transaction(async (connection) => {
      // One submission of a user's at a time, or several could each count room for one more.
      await connection.query('SELECT FROM users WHERE id = $1 FOR NO KEY UPDATE', [userId]);
      const replaced = submission.onBusy === 'interrupt' ? sessionId : null;
      const [active] = await connection.query<{ count: number }>(COUNT_ACTIVE, [userId, replaced]);
      if ((active?.count ?? 0) < cap) return insert(connection, userId, sessionId, submission);
      const message = `You have ${cap} runs that have not ended, which is the limit (MAX_ACTIVE_RUNS_PER_USER).`;
      return limitReached('too_many_active_runs', message, RETRY_AFTER_SECONDS);
    });
  }

  /** Nothing was inserted. Gives the run that this key already made, or else throws the reason. */
  private async findRepeated(
    userId: string,
    sessionId: string,
    submission: Submission,
    otherwise: Refusal,
  ): Promise<Accepted> {
    const values = [userId, sessionId, submission.idempotencyKey];
    const [found] = await this.database.query<Accepted & Pick<Run, 'request_hash'>>(FIND_BY_KEY, values);
    if (!found) throw notFound('session');
    if (!found.request_hash) throw otherwise;
    if (found.request_hash === hashOf(submission)) return found;
    throw new Refusal(
      'conflict',
      'idempotency_conflict',
      'This Idempotency-Key was used with another body in this session.',
    );
  }
}

async function insert(
  database: Queryable,
  userId: string,
  sessionId: string,
  submission: Submission,
): Promise<Accepted | Refusal> {
  const { message, onBusy, options, requestId, idempotencyKey: key } = submission;
  const values = [
    userId,
    sessionId,
    onBusy === 'reject',
    message,
    JSON.stringify(options),
    requestId,
    key,
    key && hashOf(submission),
  ];
  return (await database.query<Accepted>(INSERT_RUN, values))[0] ?? busy();
}

function busy(): Refusal {
  return new Refusal('conflict', 'session_busy', 'The session has a run that has not ended.');
}

function hashOf({ message, onBusy, options }: Submission): string {
  return createHash('sha256')
    .update(JSON.stringify([message, onBusy, options]))
    .digest('base64');
}
