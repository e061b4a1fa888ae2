import { Injectable } from '@nestjs/common';
import { type AgentDefinition, Config } from '#config';
import { Database } from '#database';
import { TODAY } from './usage.sql.js';

export const BUDGET_SPENT = "Today's limit with this agent is reached. It starts again at midnight, UTC.";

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

const IF_SPENT = `SELECT WHERE ${isSpentSql('$1', '$2', '$3::json')}`;

@Injectable()
export class Budgets {
  constructor(
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  async isSpent(userId: string, agent: string | null): Promise<boolean> {
    const budget = budgetOf(this.config.agents.get(agent ?? ''));
    return !!budget && (await this.database.query(IF_SPENT, [userId, agent, JSON.stringify(budget)])).length > 0;
  }
}
