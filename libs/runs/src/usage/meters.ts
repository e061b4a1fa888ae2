import { Injectable, Module } from '@nestjs/common';
import { Database } from '#database';
import type { Meter, Spend } from '#llm';
import { Log } from '#telemetry';
import { USAGE_SQL, usageOfSpend } from './usage.sql.js';

const ADD_TO_RUN = `
  WITH changed AS (
    UPDATE runs SET tokens_used = tokens_used + $3, reasoning_tokens = reasoning_tokens + $4,
      cached_tokens = cached_tokens + $5, cost_usd = cost_usd + $6
    WHERE id = $2 AND agent IS NOT NULL RETURNING user_id, tenant, agent, root_agent, variant, $1::json AS used
  ), ${USAGE_SQL} SELECT FROM changed`;

const ADD_TO_USER = `
  WITH changed AS (
    SELECT id AS user_id, tenant, $3::text AS agent, $4::text AS root_agent, NULL::text AS variant, $1::json AS used FROM users WHERE id = $2
  ), ${USAGE_SQL} SELECT FROM changed`;

interface Payer {
  user_id: string;
  agent: string | null;
  root_agent?: string | null;
}

/** Counts the model calls that leave no step. Those of plain sessions are not counted. */
@Injectable()
export class Meters {
  constructor(
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  /** For what is part of a run's `tokens_used`: its attempts that were cut off, and its tools' own calls. */
  ofRun(run: Payer & { id: string }): Meter {
    return async (spend) => {
      if (run.agent === null) return;
      const { input, output, reasoning, cached } = spend.usage;
      const rows = await this.add(ADD_TO_RUN, spend, run.id, input + output, reasoning, cached, spend.costUsd);
      // The run was deleted, and its user pays all the same.
      if (rows?.length === 0) await this.ofUser(run)(spend);
    };
  }

  /** For titles, summaries and extraction. */
  ofUser({ user_id, agent, root_agent }: Payer): Meter {
    return async (spend) => {
      if (agent !== null) await this.add(ADD_TO_USER, spend, user_id, agent, root_agent);
    };
  }

  /** A failure to count fails no call. */
  private async add(sql: string, spend: Spend, ...values: unknown[]): Promise<object[] | undefined> {
    try {
      return await this.database.query(sql, [JSON.stringify([usageOfSpend(spend)]), ...values]);
    } catch (error) {
      this.log.warn('A model call was not counted', { model: spend.model, error });
      return undefined;
    }
  }
}

/** Apart from the rest of the library, which needs a queue. */
@Module({ providers: [Meters], exports: [Meters] })
export class MetersModule {}
