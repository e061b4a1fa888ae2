import { Injectable } from '@nestjs/common';
import { Database, type Queryable, type Transaction } from '#database';
import { Channels } from '../redis/channels.js';

const CHANNEL = 'outbox';

/** A piece of work that follows from a run. */
export interface OutboxEntry {
  topic: string;
  payload?: object;
  /** Rows with the same lane are done one at a time, in order. */
  lane?: string;
  /** Seconds until it is due. */
  delay?: number;
}

export interface OutboxRow<Payload = object> {
  id: string;
  run_id: string;
  topic: string;
  payload: Payload;
  /** This one included. */
  tries: number;
  created_at: Date;
}

export type OutboxStatus = 'pending' | 'delivered' | 'failed';

/** The part of an append that stores the `OutboxEntry` list in `changed.outbox`. */
export const OUTBOX_SQL = `
  owed AS (
    INSERT INTO outbox (run_id, topic, lane, payload, due_at)
    SELECT changed.id, topic, lane, coalesce(payload, '{}'), now() + make_interval(secs => coalesce(delay, 0))
    FROM changed, json_to_recordset(changed.outbox) AS entry(topic text, lane text, payload json, delay float8)
  )`;

const ADD_ONCE = `
  INSERT INTO outbox (run_id, topic, key, payload) SELECT id, $2, $3, $4 FROM runs WHERE id = $1 FOR KEY SHARE
  ON CONFLICT DO NOTHING RETURNING id`;

// A claim only puts the row off by its lease, so a worker that dies needs no cleaning up after.
const CLAIM = `
  WITH due AS (
    SELECT found.position, lease FROM json_to_recordset($1) AS wanted(topic text, room int, lease float8), LATERAL (
      SELECT position FROM outbox
      WHERE topic = wanted.topic AND status = 'pending' AND due_at <= now()
        AND (lane IS NULL OR position = (SELECT min(position) FROM outbox AS first WHERE first.lane = outbox.lane))
      ORDER BY due_at LIMIT room FOR UPDATE SKIP LOCKED
    ) AS found
  )
  UPDATE outbox SET tries = tries + 1, tried_at = now(), due_at = now() + make_interval(secs => (
    SELECT lease FROM due WHERE due.position = outbox.position
  ))
  WHERE position = ANY(ARRAY(SELECT position FROM due))
  RETURNING id, run_id, topic, payload, tries, created_at`;

// The count of tries fences off a worker that has lost its lease.
const HELD = 'id = $1 AND tries = $2';

/** Work that is owed. It is in PostgreSQL until it is done, so each row is tried at least once, whatever crashes. */
@Injectable()
export class Outbox {
  constructor(
    private readonly database: Database,
    private readonly channels: Channels,
  ) {}

  /** For work that no step stands behind. False if the run has a row with this topic and key already. */
  async addOnce(runId: string, topic: string, key: string, payload: object): Promise<boolean> {
    const added = await this.database.query(ADD_ONCE, [runId, topic, key, JSON.stringify(payload)]);
    return added.length > 0;
  }

  /** For work that is stored with its cause, in that transaction. */
  async add(runId: string, entries: OutboxEntry[], transaction: Transaction): Promise<void> {
    if (!entries.length) return;
    await transaction.query(`WITH changed AS (SELECT $1::uuid AS id, $2::json AS outbox), ${OUTBOX_SQL} SELECT`, [
      runId,
      JSON.stringify(entries),
    ]);
    transaction.afterCommit(() => this.wake());
  }

  async hasAny(runId: string, topic: string, keys: string[]): Promise<boolean> {
    const sql = 'SELECT FROM outbox WHERE run_id = $1 AND topic = $2 AND key = ANY($3)';
    return (await this.database.query(sql, [runId, topic, keys])).length > 0;
  }

  /** Tells workers of new rows. If it is lost, they find them a moment later. */
  wake(): void {
    this.channels.publish(CHANNEL, '');
  }

  onWake(listener: () => void): Promise<void> {
    return this.channels.subscribe(CHANNEL, listener);
  }

  /** Takes up to `room` due rows of each topic, for `lease` seconds. */
  claim(wanted: { topic: string; room: number; lease: number }[]): Promise<OutboxRow[]> {
    return this.database.query(CLAIM, [JSON.stringify(wanted)]);
  }

  /** False if another worker has taken the row over, or its run was deleted. */
  async remove({ id, tries }: OutboxRow, connection: Queryable = this.database): Promise<boolean> {
    return (await connection.query(`DELETE FROM outbox WHERE ${HELD} RETURNING id`, [id, tries])).length > 0;
  }

  /** Keeps the row as a record. */
  async close({ id, tries }: OutboxRow, status: OutboxStatus, error: string | null): Promise<void> {
    await this.database.query(`UPDATE outbox SET status = $3, last_error = $4 WHERE ${HELD}`, [
      id,
      tries,
      status,
      error,
    ]);
  }

  async retryIn({ id, tries }: OutboxRow, seconds: number, error: string): Promise<void> {
    const sql = `UPDATE outbox SET due_at = now() + make_interval(secs => $3), last_error = $4 WHERE ${HELD}`;
    await this.database.query(sql, [id, tries, seconds, error]);
  }

  /** Spends no try. */
  async handBack({ id, tries }: OutboxRow, seconds: number): Promise<void> {
    const sql = `UPDATE outbox SET due_at = now() + make_interval(secs => $3), tries = tries - 1 WHERE ${HELD}`;
    await this.database.query(sql, [id, tries, seconds]);
  }
}
