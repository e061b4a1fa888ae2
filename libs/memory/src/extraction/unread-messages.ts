import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Database, type Queryable } from '#database';
import { Outbox, type OutboxRow } from '#platform';
import { IS_REPLACED } from '#runs';
import { expireDeletions } from './deleted-memories.js';

const MOST_AT_ONCE = 20;
const POLL_MS = 50;
/** The longest that a run waits for what its user said in other sessions. */
const CATCH_UP_MS = 10_000;

/** A user's message whose row is in the outbox, in that user's lane. */
export interface UnreadMessage {
  row_id: string;
  run_id: string;
  user_id: string;
  agent: string | null;
  /** The session's setting, as it is now. */
  memory: boolean;
  model: string | null;
  is_replaced: boolean;
  text: string;
  created_at: Date;
  /** What the turn before asked, if the message answers it. */
  question: string | null;
}

// Only up to the first row of another session, so that facts are still stored in the order in which they were said.
const BATCH = `
  WITH first AS (SELECT position, lane, session_id FROM outbox JOIN runs ON runs.id = run_id WHERE outbox.id = $1),
  queued AS (
    SELECT outbox.id, outbox.position, run_id,
      bool_and(runs.session_id = first.session_id) OVER (ORDER BY outbox.position) AS is_of_batch
    FROM first, outbox JOIN runs ON runs.id = run_id WHERE outbox.id = $1 OR (outbox.lane = first.lane AND outbox.position > first.position)
    ORDER BY outbox.position LIMIT ${MOST_AT_ONCE}
  )
  SELECT queued.id AS row_id, run_id, runs.user_id, runs.agent, sessions.memory, sessions.model,
    ${IS_REPLACED} AS is_replaced, concat_ws(E'\\n\\n', user_message, CASE WHEN joined > 0 THEN (
      SELECT string_agg(payload->>'content', E'\\n\\n' ORDER BY seq) FROM steps
      WHERE steps.run_id = runs.id AND step_type = 'user_message' AND payload->'turned_away' IS NULL
    ) END) AS text, runs.created_at, (
    SELECT ending->'payload'->>'question' FROM runs AS asked
    WHERE runs.is_answer AND asked.session_id = runs.session_id AND asked.turn = runs.turn - 1
  ) AS question
  FROM queued JOIN runs ON runs.id = run_id JOIN sessions ON sessions.id = session_id
  WHERE is_of_batch ORDER BY queued.position`;

// With the rows ahead of them in the lane, which they would wait for.
const HURRY = `
  UPDATE outbox SET due_at = now() WHERE lane = $1 AND tries = 0 AND due_at > now() AND position <= (
    SELECT max(outbox.position) FROM outbox JOIN runs ON runs.id = run_id JOIN sessions ON sessions.id = session_id
    WHERE lane = $1 AND (session_id IS DISTINCT FROM $2 OR turn <= cleared_turn)
  ) RETURNING position`;

const IS_UNDER_WAY = `
  SELECT FROM outbox WHERE lane = $1 AND position <= $2 HAVING count(*) > 0 AND count(last_error) = 0`;

/** The messages that are still to be read for facts. They wait, to be read together, until somebody needs their facts. */
@Injectable()
export class UnreadMessages {
  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
  ) {}

  /** The message of this row, and those of its session that follow it. */
  batchFrom({ id }: OutboxRow): Promise<UnreadMessage[]> {
    return this.database.query(BATCH, [id]);
  }

  /** Drops the notes of deletions that no message can bring back any more. */
  expireDeletions(): Promise<void> {
    return expireDeletions(this.database);
  }

  /** False if another worker has taken the batch over. */
  async markRead(first: OutboxRow, batch: UnreadMessage[], connection: Queryable): Promise<boolean> {
    if (!(await this.outbox.remove(first, connection))) return false;
    await connection.query('DELETE FROM outbox WHERE id = ANY($1)', [batch.map(({ row_id }) => row_id)]);
    return true;
  }

  /**
   * Has a user's waiting messages read now, but for those of one session, whose model still sees them. Waits until that
   * is done, fails, or has taken too long.
   */
  async catchUp(userId: string, exceptSessionId: string | null = null, signal?: AbortSignal): Promise<void> {
    const hurried = await this.database.query<{ position: string }>(HURRY, [userId, exceptSessionId]);
    if (!hurried.length) return;
    this.outbox.wake();
    const last = hurried.reduce((most, { position }) => Math.max(most, Number(position)), 0);
    const deadline = performance.now() + CATCH_UP_MS;
    do await sleep(POLL_MS, undefined, { signal });
    while (performance.now() < deadline && (await this.database.query(IS_UNDER_WAY, [userId, last])).length);
  }
}
