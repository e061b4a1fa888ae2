import { Injectable } from '@nestjs/common';
import { type Caller, tenantFor } from '#auth';
import { Database, type Page, pageOf, type PageRequest } from '#database';
import { SUMS, THIS_MONTH } from './usage.sql.js';

export const USAGE_GROUPS = ['agent', 'end_user', 'model', 'day', 'variant', 'tenant'] as const;
export type UsageGroup = (typeof USAGE_GROUPS)[number];

const MEASURES = { runs: 'runs', failures: 'failures', tokens: 'input_tokens + output_tokens', cost: 'cost_usd' };
export type UsageMeasure = keyof typeof MEASURES;
export const USAGE_MEASURES = Object.keys(MEASURES) as UsageMeasure[];

export interface UsageRow {
  key: string;
  /** Only by end user, for one who has a tenant. */
  tenant?: string;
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

type UsageFilter = Period & { tenant?: string };

const IN_TENANT = '($5::text IS NULL OR tenant = $5)';
// Every day that the period touches.
const IN_PERIOD = `day >= ($1::timestamptz AT TIME ZONE 'UTC')::date AND day < $2::timestamptz AT TIME ZONE 'UTC'`;

const ratedAs = (rating: string): string => `(
  SELECT count(*)::int FROM runs
  WHERE variant = key AND feedback IS NOT NULL AND feedback->>'rating' = '${rating}' AND ${IN_TENANT}
    AND created_at >= date_trunc('day', $1::timestamptz, 'UTC')
    AND created_at < date_trunc('day', $2::timestamptz - interval '1 microsecond', 'UTC') + interval '24 hours'
) AS rated_${rating}`;

// The statements are not prepared, so PostgreSQL drops the half that does not apply.
const TOTALS = `(
  SELECT * FROM (SELECT NULL::text COLLATE "C" AS tenant, * FROM usage_totals) AS everybody WHERE $5::text IS NULL
  UNION ALL
  SELECT * FROM usage_by_tenant WHERE tenant = $5
) AS totals`;

const QUERIES: Record<UsageGroup, string> = {
  agent: `
    SELECT agent AS key, ${SUMS} FROM ${TOTALS} WHERE ${IN_PERIOD} AND agent > $3
    GROUP BY agent ORDER BY agent LIMIT $4`,
  // A run counts for the model that first replied to it. Steps that no model wrote are kept under ''.
  model: `
    SELECT model AS key, ${SUMS} FROM (
      SELECT model, first_replies AS runs, failures, input_tokens, output_tokens, cached_tokens, cost_usd
      FROM ${TOTALS} WHERE ${IN_PERIOD} AND model > $3
    ) AS replies GROUP BY model ORDER BY model LIMIT $4`,
  variant: `
    SELECT sums.*, ${ratedAs('up')}, ${ratedAs('down')} FROM (
      SELECT variant AS key, ${SUMS} FROM (
        SELECT variant, labelled AS runs, failures, input_tokens, output_tokens, cached_tokens, cost_usd
        FROM ${TOTALS} WHERE ${IN_PERIOD} AND variant > $3
      ) AS labelled GROUP BY variant ORDER BY variant LIMIT $4
    ) AS sums ORDER BY key`,
  day: `
    SELECT to_char(day, 'YYYY-MM-DD') AS key, ${SUMS} FROM ${TOTALS}
    WHERE ${IN_PERIOD} AND ($3 = '' OR to_char(day, 'YYYY-MM-DD') < $3) GROUP BY day ORDER BY day DESC LIMIT $4`,
  tenant: `
    SELECT tenant AS key, ${SUMS} FROM usage_by_tenant WHERE ${IN_PERIOD} AND ${IN_TENANT} AND tenant > $3
    GROUP BY tenant ORDER BY tenant LIMIT $4`,
  // Two tenants may have one key, so the cursor begins with the row's own id.
  end_user: `
    SELECT external_id AS key, tenant, id || external_id AS cursor, sums.* FROM users, LATERAL (
      SELECT ${SUMS} FROM usage_by_user WHERE user_id = users.id AND ${IN_PERIOD} HAVING count(*) > 0
    ) AS sums
    WHERE ${IN_TENANT} AND external_id >= substr($3, 37) AND (external_id > substr($3, 37) OR id::text > left($3, 36))
    ORDER BY external_id, id::text LIMIT $4`,
};

// Every sum is needed, so one pass over the period costs less than a lookup for each end user.
const EVERY_END_USER = `
  SELECT external_id AS key, tenant, ${SUMS} FROM usage_by_user JOIN users ON users.id = user_id
  WHERE ${IN_PERIOD} AND ${IN_TENANT} AND external_id > $3 GROUP BY external_id, tenant LIMIT $4`;

const OF_THIS_MONTH = `
  SELECT tenant AS key, ${SUMS} FROM usage_by_tenant WHERE tenant = ANY($1) AND ${THIS_MONTH} GROUP BY tenant`;

type Row = Omit<UsageRow, 'tenant'> & { tenant?: string | null; cursor?: string };

function shown(row: Row): UsageRow {
  return { ...row, tenant: row.tenant ?? undefined, cursor: undefined } as UsageRow;
}

/** What agents' runs have used, from sums that each append keeps. */
@Injectable()
export class Usage {
  constructor(private readonly database: Database) {}

  /** Days come newest first, and other keys in rising order. */
  async list(
    caller: Caller,
    group: UsageGroup,
    { since, until, tenant }: UsageFilter,
    { limit, cursor = '' }: PageRequest<string>,
  ): Promise<Page<UsageRow, string>> {
    const values = [since ?? '-infinity', until ?? 'infinity', cursor, limit + 1, tenantFor(caller, tenant)];
    const rows = await this.database.queryUnprepared<Row>(QUERIES[group], values);
    const { items, next } = pageOf(rows, limit, (row) => row.cursor ?? row.key);
    return { items: items.map(shown), next };
  }

  /** The rows with the most of a measure, largest first. */
  async top(
    caller: Caller,
    group: UsageGroup,
    { since, until, tenant }: UsageFilter,
    measure: UsageMeasure,
    limit: number,
  ): Promise<UsageRow[]> {
    const everyRow = group === 'end_user' ? EVERY_END_USER : QUERIES[group];
    const rows = await this.database.queryUnprepared<Row>(
      `SELECT * FROM (${everyRow}) AS sums ORDER BY ${MEASURES[measure]} DESC NULLS LAST, key LIMIT $6`,
      [since ?? '-infinity', until ?? 'infinity', '', null, tenantFor(caller, tenant), limit],
    );
    return rows.map(shown);
  }

  /** What counts towards these tenants' budgets. */
  ofThisMonth(tenants: string[]): Promise<UsageRow[]> {
    return this.database.query(OF_THIS_MONTH, [tenants]);
  }

  ofUser(userId: string): Promise<(Omit<UsageRow, 'key'> & { day: string; agent: string })[]> {
    return this.database.query(
      `SELECT to_char(day, 'YYYY-MM-DD') AS day, agent, ${SUMS} FROM usage_by_user
       WHERE user_id = $1 GROUP BY 1, agent ORDER BY 1, agent`,
      [userId],
    );
  }
}
