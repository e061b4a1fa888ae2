import { Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { Config, WEBHOOK_TOPIC_PREFIX, type WebhookEvent } from '#config';
import { notFound, Refusal } from '#core';
import { Database, type Page, pageOf, type PageRequest } from '#database';
import { Outbox, type OutboxStatus } from '#platform';

const KEEP_DAYS = 14;
const ROWS_PER_DELETE = 1000;

const IS_WEBHOOK = `topic LIKE '${WEBHOOK_TOPIC_PREFIX}%'`;

const COLUMNS = `
  position, topic, id, payload->>'type' AS type, run_id, status, tries AS attempts, last_error, tried_at AS last_attempt_at,
  CASE WHEN status = 'pending' THEN due_at END AS next_attempt_at, created_at`;

const HAS_STATUS = `($1::text IS NULL OR status = $1 OR $1 = 'failing' AND status <> 'delivered' AND last_error IS NOT NULL)`;

const LIST = `
  SELECT ${COLUMNS} FROM outbox WHERE ${IS_WEBHOOK} AND ${HAS_STATUS} AND position < $2
  ORDER BY position DESC LIMIT $3`;

const RETRY = `UPDATE outbox SET status = 'pending', due_at = now() WHERE id = $1 AND topic = ANY($2) RETURNING ${COLUMNS}`;

// A receiver that has the event already was there beside the old address, and is not its correction.
const READDRESS = `
  UPDATE outbox SET topic = $2, due_at = now()
  WHERE status IN ('pending', 'failed') AND ${IS_WEBHOOK} AND topic <> ALL($1) AND payload->>'type' = ANY($4)
    AND coalesce(payload->>'receiver' = $3, cardinality($1) = 1) AND NOT EXISTS (
      SELECT FROM outbox AS copy WHERE copy.run_id = outbox.run_id AND copy.topic = $2
        AND copy.payload->>'type' = outbox.payload->>'type' AND copy.payload->>'call_id' IS NOT DISTINCT FROM outbox.payload->>'call_id'
    )`;

// Positions rise with time, so only the first rows need to be looked at. A receiver that was removed has its rows go too.
const DROP_OLD = `
  DELETE FROM outbox WHERE position = ANY(ARRAY(
    SELECT position FROM (
      SELECT position, topic, status, created_at FROM outbox WHERE ${IS_WEBHOOK} ORDER BY position LIMIT ${ROWS_PER_DELETE}
    ) AS oldest
    WHERE created_at < now() - interval '${KEEP_DAYS} days' AND (status <> 'pending' OR topic <> ALL($1))
  )) RETURNING position`;

/** One event for one receiver. */
export interface Delivery {
  /** Its `webhook-id`. */
  id: string;
  /** Without its query. Null if the receiver is no longer in the config. */
  url: string | null;
  type: WebhookEvent;
  run_id: string;
  status: OutboxStatus;
  attempts: number;
  last_error: string | null;
  last_attempt_at: Date | null;
  next_attempt_at: Date | null;
  created_at: Date;
}

type Row = Omit<Delivery, 'url'> & { position?: string; topic: string };

/** The record of webhooks, for admins. */
@Injectable()
export class Deliveries {
  private readonly urls: Map<string, string>;

  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly config: Config,
  ) {
    this.urls = new Map(
      config.file.webhooks.map(({ topic, url }) => [topic, config.withoutSecrets(url.replace(/[?#].*/, ''))]),
    );
  }

  /** Newest first. One is `failing` if its latest attempt failed, whether or not another is to come. */
  async list(
    status: OutboxStatus | 'failing' | undefined,
    { limit, cursor = Number.MAX_SAFE_INTEGER }: PageRequest,
  ): Promise<Page<Delivery>> {
    const rows = await this.database.queryUnprepared<Row>(LIST, [status, cursor, limit + 1]);
    const { items, next } = pageOf(rows, limit, ({ position }) => Number(position));
    return { items: items.map((row) => this.show(row)), next };
  }

  /** Has it sent now, with the same id, whatever its status. */
  async retry(id: string): Promise<Delivery> {
    if (!isUUID(id, 'loose')) throw notFound('delivery');
    await this.readdress();
    const [row] = await this.database.query<Row>(RETRY, [id, [...this.urls.keys()]]);
    if (row) {
      this.outbox.wake();
      return this.show(row);
    }
    const exists = (await this.database.query(`SELECT FROM outbox WHERE id = $1 AND ${IS_WEBHOOK}`, [id])).length > 0;
    throw exists
      ? new Refusal('conflict', 'receiver_removed', 'Its receiver is no longer in the config.')
      : notFound('delivery');
  }

  /** Gives the undelivered events of an address that has left the config to the receiver with the same secret. */
  async readdress(): Promise<void> {
    for (const { topic, identity, events } of this.config.file.webhooks)
      await this.database.query(READDRESS, [[...this.urls.keys()], topic, identity, events]);
  }

  async dropOld(signal: AbortSignal): Promise<void> {
    for (let isMore = true; isMore && !signal.aborted;) {
      isMore = (await this.database.query(DROP_OLD, [[...this.urls.keys()]])).length > 0;
    }
  }

  private show({ topic, ...row }: Row): Delivery {
    delete row.position;
    return { ...row, url: this.urls.get(topic) ?? null };
  }
}
