import { Injectable } from '@nestjs/common';
import { Database, type Page, pageOf, type PageRequest } from '#database';
import { SUMS } from './usage.sql.js';

export const USAGE_GROUPS = ['agent', 'end_user', 'model', 'day', 'variant'] as const;
export type UsageGroup = (typeof USAGE_GROUPS)[number];

const MEASURES = { runs: 'runs', failures: 'failures', tokens: 'input_tokens + output_tokens', cost: 'cost_usd' };
export type UsageMeasure = keyof typeof MEASURES;
export const USAGE_MEASURES = Object.keys(MEASURES) as UsageMeasure[];

export interface UsageRow {
  key: string;
  runs: number;
  failures: number;
  input_tokens: number;
  output_tokens: number;
  cached_tokens: number;
  cost_usd: number | null;
  /** These two only by variant: users' own ratings of the period's runs. */
  rated_up?: number;
  rated_down?: number;
}

export interface Period {
  since?: string;
  /** Not included. */
  until?: string;
}

// Every day that the period touches.
const IN_PERIOD = `day >= ($1::timestamptz AT TIME ZONE 'UTC')::date AND day < $2::timestamptz AT TIME ZONE 'UTC'`;

const ratedAs = (rating: string): string => `(
  SELECT count(*)::int FROM runs
  WHERE variant = key AND feedback IS NOT NULL AND feedback->>'rating' = '${rating}'
    AND created_at >= date_trunc('day', $1::timestamptz, 'UTC')
    AND created_at < date_trunc('day', $2::timestamptz - interval '1 microsecond', 'UTC') + interval '24 hours'
) AS rated_${rating}`;

const QUERIES: Record<UsageGroup, string> = {
  agent: `
    SELECT agent AS key, ${SUMS} FROM usage_totals WHERE ${IN_PERIOD} AND agent > $3
    GROUP BY agent ORDER BY agent LIMIT $4`,
  // A run counts for the model that first replied to it. Steps that no model wrote are kept under ''.
  model: `
    SELECT model AS key, ${SUMS} FROM (
      SELECT model, first_replies AS runs, failures, input_tokens, output_tokens, cached_tokens, cost_usd
      FROM usage_totals WHERE ${IN_PERIOD} AND model > $3
    ) AS replies GROUP BY model ORDER BY model LIMIT $4`,
  variant: `
    SELECT sums.*, ${ratedAs('up')}, ${ratedAs('down')} FROM (
      SELECT variant AS key, ${SUMS} FROM (
        SELECT variant, labelled AS runs, failures, input_tokens, output_tokens, cached_tokens, cost_usd
        FROM usage_totals WHERE ${IN_PERIOD} AND variant > $3
      ) AS labelled GROUP BY variant ORDER BY variant LIMIT $4
    ) AS sums ORDER BY key`,
  day: `
    SELECT to_char(day, 'YYYY-MM-DD') AS key, ${SUMS} FROM usage_totals
    WHERE ${IN_PERIOD} AND ($3 = '' OR to_char(day, 'YYYY-MM-DD') < $3) GROUP BY day ORDER BY day DESC LIMIT $4`,
  end_user: `
    SELECT external_id AS key, sums.* FROM users, LATERAL (
      SELECT ${SUMS} FROM usage_by_user WHERE user_id = users.id AND ${IN_PERIOD} HAVING count(*) > 0
    ) AS sums WHERE external_id > $3 ORDER BY external_id LIMIT $4`,
};

// Every sum is needed, so one pass over the period costs less than a lookup for each end user.
const EVERY_END_USER = `
  SELECT external_id AS key, ${SUMS} FROM usage_by_user JOIN users ON users.id = user_id
  WHERE ${IN_PERIOD} AND external_id > $3 GROUP BY external_id LIMIT $4`;

/** What agents' runs have used, from sums that each append keeps. */
@Injectable()
export class Usage {
  constructor(private readonly database: Database) {}

  /** Days come newest first, and other keys in rising order. */
  async list(
    group: UsageGroup,
    { since, until }: Period,
    { limit, cursor = '' }: PageRequest<string>,
  ): Promise<Page<UsageRow, string>> {
    const values = [since ?? '-infinity', until ?? 'infinity', cursor, limit + 1];
    return pageOf(await this.database.query<UsageRow>(QUERIES[group], values), limit, ({ key }) => key);
  }

  /** The rows with the most of a measure, largest first. */
  top(group: UsageGroup, { since, until }: Period, measure: UsageMeasure, limit: number): Promise<UsageRow[]> {
    const everyRow = group === 'end_user' ? EVERY_END_USER : QUERIES[group];
    return this.database.queryUnprepared(
      `SELECT * FROM (${everyRow}) AS sums ORDER BY ${MEASURES[measure]} DESC NULLS LAST, key LIMIT $5`,
      [since ?? '-infinity', until ?? 'infinity', '', null, limit],
    );
  }

  ofUser(userId: string): Promise<(Omit<UsageRow, 'key'> & { day: string; agent: string })[]> {
    return this.database.query(
      `SELECT to_char(day, 'YYYY-MM-DD') AS day, agent, ${SUMS} FROM usage_by_user
       WHERE user_id = $1 GROUP BY 1, agent ORDER BY 1, agent`,
      [userId],
    );
  }
}
