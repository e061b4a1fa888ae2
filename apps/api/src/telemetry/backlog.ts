import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Gauge } from 'prom-client';
import { Config, WEBHOOK_TOPIC_PREFIX } from '#config';
import { Database } from '#database';
import { PAYLOADS, TOPICS } from '#runs';
import { Metrics } from '#telemetry';

const PATIENCE_MS = 2000;
const STATES = ['queued', 'behind_another', 'running', 'needs_approval', 'waiting'];

const RUNS = `
  SELECT label, count(*)::int AS value FROM (
    SELECT CASE
      WHEN is_parked THEN status
      WHEN lease_until > now() THEN 'running'
      WHEN turn > min(turn) OVER (PARTITION BY session_id) THEN 'behind_another'
      ELSE 'queued'
    END AS label FROM runs WHERE completed_at IS NULL
  ) AS unfinished GROUP BY label`;

const WAITS = 'SELECT kind AS label, count(*)::int AS value FROM waits WHERE outcome_seq IS NULL GROUP BY kind';

// Not those of a receiver that was removed, which nobody will send.
const OWED = `
  SELECT split_part(topic, ':', 1) AS label, extract(epoch FROM now() - min(created_at))::float8 AS value
  FROM outbox WHERE status = 'pending' AND topic = ANY($1) GROUP BY label`;

/** Counted in PostgreSQL and served by the API, so that it is still right when Redis or every worker is down. */
@Injectable()
export class Backlog {
  private counting?: Promise<unknown>;

  constructor(
    private readonly database: Database,
    private readonly metrics: Metrics,
    private readonly config: Config,
  ) {}

  /** Scrapes that overlap share their queries. */
  async refresh(): Promise<void> {
    const { queueDepth, openWaits, oldestOwed } = this.metrics;
    const topics: string[] = Object.values(TOPICS);
    const receivers = this.config.file.webhooks.map(({ topic }) => topic);
    this.counting ??= Promise.all([
      this.measure(queueDepth, STATES, RUNS),
      this.measure(openWaits, ['approval', ...PAYLOADS.waiting.shape.for.options], WAITS),
      this.measure(oldestOwed, [...topics, WEBHOOK_TOPIC_PREFIX.slice(0, -1)], OWED, [[...topics, ...receivers]]),
    ]).finally(() => (this.counting = undefined));
    await this.counting;
  }

  /** While PostgreSQL gives no answer a gauge is absent, rather than stale or zero. */
  private async measure(gauge: Gauge<string>, labels: string[], sql: string, values: unknown[] = []): Promise<void> {
    const rows = await Promise.race([
      this.database.query<{ label: string; value: number }>(sql, values).catch(() => undefined),
      sleep(PATIENCE_MS, undefined, { ref: false }),
    ]);
    if (!rows) return gauge.reset();
    for (const label of labels) gauge.labels(label).set(rows.find((row) => row.label === label)?.value ?? 0);
  }
}
