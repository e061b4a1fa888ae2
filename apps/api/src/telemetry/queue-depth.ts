import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '#database';
import type { Metrics } from '#telemetry';

const PATIENCE_MS = 2000;
const STATES = ['queued', 'behind_another', 'running', 'needs_approval'];

const COUNT = `
  SELECT state, count(*)::int AS count FROM (
    SELECT CASE
      WHEN status = 'needs_approval' THEN status
      WHEN lease_until > now() THEN 'running'
      WHEN turn > min(turn) OVER (PARTITION BY session_id) THEN 'behind_another'
      ELSE 'queued'
    END AS state FROM runs WHERE completed_at IS NULL
  ) AS unfinished GROUP BY state`;

/** Counted in PostgreSQL and served by the API, so that it is still right when Redis or every worker is down. */
export class QueueDepth {
  private counting?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly metrics: Metrics,
  ) {}

  /** Scrapes that overlap share one query. */
  refresh(): Promise<void> {
    return (this.counting ??= this.count().finally(() => (this.counting = undefined)));
  }

  /** While PostgreSQL gives no answer the gauge is absent, rather than stale or zero. */
  private async count(): Promise<void> {
    const rows = await Promise.race([
      this.database.query<{ state: string; count: number }>(COUNT).catch(() => undefined),
      sleep(PATIENCE_MS, undefined, { ref: false }),
    ]);
    if (!rows) return this.metrics.queueDepth.reset();
    for (const state of STATES)
      this.metrics.queueDepth.set({ state }, rows.find((row) => row.state === state)?.count ?? 0);
  }
}
