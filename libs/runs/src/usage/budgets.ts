import { Injectable } from '@nestjs/common';
import { type AgentDefinition, Config } from '#config';
import { Database } from '#database';
import type { Run } from '../run.entity.js';
import { THIS_MONTH, TODAY } from './usage.sql.js';

/** By the budget's period. An agent's is for a day, and a tenant's for a month. */
export const BUDGET_SPENT = {
  day: "Today's limit with this agent is reached. It starts again at midnight, UTC.",
  month: "This month's limit is reached. It starts again on the first of the next, UTC.",
};
export type Spent = keyof typeof BUDGET_SPENT;

export function secondsUntilNext(period: Spent): number {
  const now = new Date();
  const [year, month, day] = [now.getUTCFullYear(), now.getUTCMonth(), now.getUTCDate()];
  const next = period === 'day' ? Date.UTC(year, month, day + 1) : Date.UTC(year, month + 1);
  return Math.ceil((next - now.getTime()) / 1000);
}

const KEYS = ['dailyTokensPerUser', 'dailyUsdPerUser', 'dailyTokens', 'dailyUsd'] as const;

export type Budget = Pick<AgentDefinition, (typeof KEYS)[number]>;

/** Undefined if the agent has none. */
export function budgetOf(agent: Budget | undefined): Budget | undefined {
  const limits = KEYS.flatMap((key) => (agent?.[key] === undefined ? [] : [[key, agent[key]] as const]));
  return limits.length ? Object.fromEntries(limits) : undefined;
}

/** The SQL for whether a budget is spent. Each argument is SQL, and `budget` gives JSON. */
export function isSpentSql(user: string, agent: string, budget: string): string {
  const reaches = (tokens: keyof Budget, usd: keyof Budget): string =>
    `HAVING sum(input_tokens + output_tokens) >= (${budget}->>'${tokens}')::float8 OR sum(used.cost_usd) >= (${budget}->>'${usd}')::float8`;
  return `(${budget} IS NOT NULL AND (EXISTS (
    SELECT FROM usage_by_user AS used WHERE used.user_id = ${user} AND used.agent = ${agent} AND day = ${TODAY}
    ${reaches('dailyTokensPerUser', 'dailyUsdPerUser')}
  ) OR EXISTS (
    SELECT FROM usage_totals AS used WHERE day = ${TODAY} AND paying_agent = ${agent} ${reaches('dailyTokens', 'dailyUsd')}
  )))`;
}

/** The same for the month's budget of the tenant in `tenant`, which may be null. */
export function isTenantsSpentSql(tenant: string): string {
  return `(${tenant} IS NOT NULL AND EXISTS (
    SELECT FROM tenants WHERE tenants.id = ${tenant} AND coalesce(monthly_tokens, monthly_usd) IS NOT NULL AND EXISTS (
      SELECT FROM usage_by_tenant AS used WHERE used.tenant = tenants.id AND ${THIS_MONTH}
      HAVING coalesce(sum(input_tokens + output_tokens), 0) >= monthly_tokens OR coalesce(sum(used.cost_usd), 0) >= monthly_usd
    )
  ))`;
}

const FIND_SPENT = `SELECT CASE
  WHEN ${isTenantsSpentSql('$4::text')} THEN 'month'
  WHEN ${isSpentSql('$1', '$2', '$3::json')} THEN 'day'
END AS spent`;

@Injectable()
export class Budgets {
  constructor(
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  /** Which budget is spent, if any. */
  async findSpent({ user_id, agent, tenant }: Pick<Run, 'user_id' | 'agent' | 'tenant'>): Promise<Spent | undefined> {
    const budget = budgetOf(this.config.agents.get(agent ?? ''));
    if (!budget && tenant === null) return undefined;
    const [row] = await this.database.query<{ spent: Spent | null }>(FIND_SPENT, [
      user_id,
      agent,
      JSON.stringify(budget),
      tenant,
    ]);
    return row?.spent ?? undefined;
  }
}
