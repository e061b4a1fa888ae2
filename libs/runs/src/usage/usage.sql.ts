const SHARDS = 8;

export const TODAY = `(now() AT TIME ZONE 'UTC')::date`;

const COUNTS = ['runs', 'failures', 'input_tokens', 'output_tokens', 'cached_tokens'];
const COLUMNS = [...COUNTS, 'cost_usd'].join();

/** A cost is that of the replies whose price is known, or null if none is. */
export const SUMS = [...COUNTS, 'cost_usd'].map((name) => `sum(${name})::float8 AS ${name}`).join();

const ADD_TO_KEPT = [
  ...COUNTS.map((name) => `${name} = kept.${name} + excluded.${name}`),
  'cost_usd = coalesce(kept.cost_usd + excluded.cost_usd, kept.cost_usd, excluded.cost_usd)',
].join();

/** The part of an append that counts agents' steps. Rows are locked in order, so that two appends can't deadlock. */
export const USAGE_SQL = `
  used AS (
    SELECT user_id, agent, coalesce(root_agent, agent) AS paying_agent, coalesce(model, '') AS model,
      (seq = 1)::int AS runs,
      (step_type = 'run_failed')::int AS failures,
      coalesce(iteration = 0, false)::int AS first_replies,
      coalesce(input_tokens, 0) AS input_tokens,
      coalesce(tokens_used - input_tokens, 0) AS output_tokens,
      coalesce(cached_tokens, 0) AS cached_tokens,
      cost_usd
    FROM added, json_to_record(CASE WHEN step_type = 'llm_call' THEN payload ELSE '{}' END) AS reply(
      iteration int, model text, tokens_used bigint, input_tokens bigint, cached_tokens bigint, cost_usd float8
    )
    WHERE agent IS NOT NULL AND trigger <> 'background' AND (seq = 1 OR step_type IN ('llm_call', 'run_failed'))
  ), counted_by_user AS (
    INSERT INTO usage_by_user AS kept (user_id, agent, day, ${COLUMNS})
    SELECT user_id, paying_agent, ${TODAY}, ${SUMS} FROM used GROUP BY user_id, paying_agent ORDER BY user_id, paying_agent
    ON CONFLICT (user_id, agent, day) DO UPDATE SET ${ADD_TO_KEPT}
  ), counted_in_all AS (
    INSERT INTO usage_totals AS kept (day, agent, model, shard, first_replies, ${COLUMNS})
    SELECT ${TODAY}, agent, model, pg_backend_pid() % ${SHARDS}, sum(first_replies), ${SUMS}
    FROM used GROUP BY agent, model ORDER BY agent, model
    ON CONFLICT (day, agent, model, shard) DO UPDATE SET
      first_replies = kept.first_replies + excluded.first_replies, ${ADD_TO_KEPT}
  )`;
