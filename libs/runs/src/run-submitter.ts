import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import type { Caller } from '#auth';
import { Config } from '#config';
import { Database, isUniqueViolation } from '#database';
import { limitReached, notFound, Refusal } from '#errors';
import { Turns } from '#fairness';
import type { Run, RunOptions } from './run.entity.js';
import { RunControl } from './run-control.js';
import { RunQueue } from './run-queue.js';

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

// One statement, so that no lock is held across the network. Each UPDATE waits for its row, and then compares it
// with what our snapshot saw, to count the submissions that overtook this one: those runs are not in the snapshot.
// The session's lock also puts turns in the order of their commits.
const INSERT_RUN = `
  WITH seen AS (
    SELECT last_turn, submissions,
      EXISTS (SELECT FROM runs WHERE session_id = $2 AND completed_at IS NULL) AS is_busy,
      EXISTS (SELECT FROM runs WHERE session_id = $2 AND turn = last_turn AND status = 'needs_input') AS has_asked
    FROM sessions JOIN users ON users.id = user_id WHERE sessions.id = $2 AND user_id = $1
  ), counted AS (
    UPDATE users SET submissions = users.submissions + 1 FROM seen
    WHERE id = $1 AND $9::int IS NOT NULL AND users.submissions - seen.submissions + (
      SELECT count(*) FROM runs WHERE user_id = $1 AND completed_at IS NULL AND ($3 <> 'interrupt' OR session_id <> $2)
    ) < $9
    RETURNING id
  ), cap AS (
    SELECT $9 IS NULL OR EXISTS (SELECT FROM counted) AS has_room
  ), taken AS (
    UPDATE sessions SET last_turn = sessions.last_turn + 1 FROM seen, cap
    WHERE id = $2 AND has_room AND NOT ($3 = 'reject' AND (is_busy OR sessions.last_turn <> seen.last_turn))
    RETURNING sessions.last_turn AS turn, has_asked AND sessions.last_turn = seen.last_turn + 1 AS is_answer
  ), inserted AS (
    INSERT INTO runs (user_id, session_id, turn, is_answer, user_message, options, request_id, idempotency_key, request_hash)
    SELECT $1, $2, turn, is_answer, $4, $5, $6, $7, $8 FROM taken
    RETURNING id, status, turn
  )
  SELECT has_room, to_json(inserted) AS run FROM cap LEFT JOIN inserted ON true`;

const FIND_BY_KEY = `
  SELECT runs.id, status, turn, request_hash FROM sessions
  LEFT JOIN runs ON session_id = sessions.id AND idempotency_key = $3
  WHERE sessions.id = $2 AND sessions.user_id = $1`;

const RETRY_AFTER_SECONDS = 5;

/** Accepts runs. The stored row is the promise; the job only wakes a worker. */
@Injectable()
export class RunSubmitter {
  private readonly turns = new Turns({ inAll: Infinity, forOneUser: 1 });

  constructor(
    private readonly database: Database,
    private readonly queue: RunQueue,
    private readonly control: RunControl,
    private readonly config: Config,
  ) {}

  async submit(caller: Caller, sessionId: string, submission: Submission): Promise<Accepted> {
    if (!isUUID(sessionId, 'loose') || (caller.sessionId ?? sessionId) !== sessionId) throw notFound('session');
    const outcome = await this.insertWithinCap(caller.userId, sessionId, submission).catch((error: unknown) => {
      if (isUniqueViolation(error)) return busy();
      throw error;
    });
    const run =
      outcome instanceof Refusal ? await this.findRepeated(caller.userId, sessionId, submission, outcome) : outcome;
    // Also for a repeat, whose first try may have stopped between the insert and this.
    if (submission.onBusy === 'interrupt') await this.control.cancelSession(caller.userId, sessionId, run.turn);
    this.queue.wake(run.id);
    return run;
  }

  private insertWithinCap(userId: string, sessionId: string, submission: Submission): Promise<Accepted | Refusal> {
    const { RATE_LIMIT_ENABLED, MAX_ACTIVE_RUNS_PER_USER } = this.config.env;
    if (!RATE_LIMIT_ENABLED) return this.insert(userId, sessionId, submission, null);
    // They would only wait for the user's row, each holding a connection that others need.
    const insert = (): Promise<Accepted | Refusal> =>
      this.insert(userId, sessionId, submission, MAX_ACTIVE_RUNS_PER_USER);
    return this.turns.take(userId, insert);
  }

  private async insert(
    userId: string,
    sessionId: string,
    submission: Submission,
    cap: number | null,
  ): Promise<Accepted | Refusal> {
    const { message, onBusy, options, requestId, idempotencyKey: key } = submission;
    const hash = key && hashOf(submission);
    const values = [userId, sessionId, onBusy, message, JSON.stringify(options), requestId, key, hash, cap];
    const [outcome] = await this.database.query<{ has_room: boolean; run: Accepted | null }>(INSERT_RUN, values);
    if (outcome?.has_room) return outcome.run ?? busy();
    const reason = `You have ${cap} runs that have not ended, which is the limit (MAX_ACTIVE_RUNS_PER_USER).`;
    return limitReached('too_many_active_runs', reason, RETRY_AFTER_SECONDS);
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

function busy(): Refusal {
  return new Refusal('conflict', 'session_busy', 'The session has a run that has not ended.');
}

function hashOf({ message, onBusy, options }: Submission): string {
  return createHash('sha256')
    .update(JSON.stringify([message, onBusy, options]))
    .digest('base64');
}
