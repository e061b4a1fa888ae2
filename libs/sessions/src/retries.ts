import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import { HAS_ACTED } from '#runs';

const JOIN_SECONDS = 60;

// Its session is found by the same key, if it was made for this request.
const release = (condition: string): string => `
  WITH released AS (
    UPDATE runs SET idempotency_key = NULL WHERE session_id = $1 AND idempotency_key = $2 AND ${condition} RETURNING id
  ), released_in_inbox AS (
    UPDATE inbox SET idempotency_key = NULL FROM runs
    WHERE inbox.session_id = $1 AND inbox.idempotency_key = $2 AND id = run_id AND ${condition}
  ), unnamed AS (
    UPDATE sessions SET chat_key = NULL WHERE id = $1 AND chat_key = $2 AND EXISTS (SELECT FROM released)
  )
  SELECT FROM released`;

const EXPIRE = release(
  `completed_at IS NOT NULL AND (
    greatest(completed_at, refused_at) < now() - interval '${JOIN_SECONDS} seconds' OR status = 'failed' AND NOT ${HAS_ACTED}
  )`,
);
const DELIVER = release('id = $3');

/**
 * Clients repeat a request by themselves, with no key. So its body's hash serves as one, until the client has had its
 * reply, or a minute has passed since its first error. After that the same words are a new message. So they are at
 * once after a run that failed with no effect.
 */
@Injectable()
export class Retries {
  constructor(private readonly database: Database) {}

  /** Says whether the key had a run that can no longer be joined. */
  async expire(sessionId: string, key: string): Promise<boolean> {
    return (await this.database.query(EXPIRE, [sessionId, key])).length > 0;
  }

  async noteDelivery(sessionId: string, key: string, runId: string): Promise<void> {
    await this.database.query(DELIVER, [sessionId, key, runId]);
  }

  async noteRefusal(runId: string): Promise<void> {
    await this.database.query('UPDATE runs SET refused_at = now() WHERE id = $1 AND refused_at IS NULL', [runId]);
  }
}
