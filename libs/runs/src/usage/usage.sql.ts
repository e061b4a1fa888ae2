import type { Spend } from '#llm';
import type { AppendedRun } from '../journal/consequences.js';
import type { Step } from '../step.types.js';

const SHARDS = 8;

export const TODAY = `(now() AT TIME ZONE 'UTC')::date`;

export const THIS_MONTH = `day >= date_trunc('month', ${TODAY}::timestamp)::date`;

const COUNTS = ['runs', 'failures', 'input_tokens', 'output_tokens', 'cached_tokens'];
const COLUMNS = [...COUNTS, 'cost_usd'].join();

/** A cost is that of the replies whose price is known, or null if none is. */
export const SUMS = [...COUNTS, 'cost_usd'].map((name) => `sum(${name})::float8 AS ${name}`).join();

const ADD_TO_KEPT = [
  ...COUNTS.map((name) => `${name} = kept.${name} + excluded.${name}`),
  'cost_usd = coalesce(kept.cost_usd + excluded.cost_usd, kept.cost_usd, excluded.cost_usd)',
].join();

const NOTHING = {
  model: '',
  first_replies: 0,
  labelled: 0,
  runs: 0,
  failures: 0,
  input_tokens: 0,
  output_tokens: 0,
  cached_tokens: 0,
};

/** What these steps add to the usage. Only an agent's own runs are counted. */
export function usageOf({ agent, trigger }: AppendedRun, steps: Step[]): object[] {
  if (agent === null || trigger === 'background') return [];
  return steps.flatMap(({ seq, step_type, payload }) => {
    const labelled = Number(step_type === 'hook' && payload.variant !== undefined);
    const counts = { ...NOTHING, runs: Number(seq === 1), failures: Number(step_type === 'run_failed'), labelled };
    if (step_type !== 'llm_call') return counts.runs || counts.failures || labelled ? counts : [];
    const { model, iteration, tokens_used, input_tokens, cached_tokens = 0, cost_usd } = payload;
    const output_tokens = tokens_used - input_tokens;
    return {
      ...counts,
      model,
      first_replies: Number(iteration === 0),
      input_tokens,
      output_tokens,
      cached_tokens,
      cost_usd,
    };
  });
}

/** The same for a model call that leaves no step. */
export function usageOfSpend({ model, usage, costUsd }: Spend): object {
  const tokens = { input_tokens: usage.input, output_tokens: usage.output, cached_tokens: usage.cached };
  return { ...NOTHING, model, ...tokens, cost_usd: costUsd };
}

function addToTotals(table: string, furtherKeys: string[]): string {
  const keys = [...furtherKeys, 'paying_agent', 'agent', 'model', 'variant'].join();
  return `
    INSERT INTO ${table} AS kept (day, shard, ${keys}, first_replies, labelled, ${COLUMNS})
    SELECT ${TODAY}, pg_backend_pid() % ${SHARDS}, ${keys}, sum(first_replies), sum(labelled), ${SUMS}
    FROM used WHERE (${keys}) IS NOT NULL GROUP BY ${keys} ORDER BY ${keys}
    ON CONFLICT (day, shard, ${keys}) DO UPDATE SET
      first_replies = kept.first_replies + excluded.first_replies, labelled = kept.labelled + excluded.labelled, ${ADD_TO_KEPT}`;
}

/** The part of an append that adds up the lists from `usageOf`. Rows are locked in order, so that two appends can't deadlock. */
export const USAGE_SQL = `
  used AS (
    SELECT user_id, tenant, agent, coalesce(root_agent, agent) AS paying_agent, coalesce(variant, '') AS variant, counts.*
    FROM changed, json_to_recordset(changed.used) AS counts(
      model text, first_replies int, labelled int, ${COUNTS.map((name) => `${name} bigint`).join()}, cost_usd float8
    )
  ), counted_by_user AS (
    INSERT INTO usage_by_user AS kept (user_id, agent, day, ${COLUMNS})
    SELECT user_id, paying_agent, ${TODAY}, ${SUMS} FROM used GROUP BY user_id, paying_agent ORDER BY user_id, paying_agent
    ON CONFLICT (user_id, agent, day) DO UPDATE SET ${ADD_TO_KEPT}
  ), counted_in_all AS (${addToTotals('usage_totals', [])}
  ), counted_by_tenant AS (${addToTotals('usage_by_tenant', ['tenant'])}
  )`;

/** Adds what the user `$1` has used to what `$2` has, so that no budget starts again. */
export const MOVE_USAGE = `
  INSERT INTO usage_by_user AS kept (user_id, agent, day, ${COLUMNS})
  SELECT $2, agent, day, ${COLUMNS} FROM usage_by_user WHERE user_id = $1
  ON CONFLICT (user_id, agent, day) DO UPDATE SET ${ADD_TO_KEPT}`;
