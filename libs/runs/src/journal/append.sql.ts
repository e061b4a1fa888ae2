// The one statement that stores steps. What follows from a step is written with it, so it happens exactly once.
import { USAGE_SQL } from '../usage/usage.sql.js';

const RUNS_AND_STEPS = `
  changed AS (
    UPDATE runs SET
      status = change.status,
      step_count = runs.step_count + change.added,
      tokens_used = runs.tokens_used + change.tokens,
      reasoning_tokens = runs.reasoning_tokens + change.reasoning,
      cached_tokens = runs.cached_tokens + change.cached,
      cost_usd = runs.cost_usd + change.cost,
      active_ms = coalesce(change.active_ms, runs.active_ms),
      stalls = CASE WHEN change.is_progress THEN 0 ELSE stalls END,
      lease_until = CASE WHEN change.status = 'running' AND change.active_ms IS NOT NULL THEN now() + make_interval(secs => $3) END,
      ending = change.ending,
      completed_at = CASE WHEN change.ending IS NOT NULL THEN now() END
    FROM json_to_recordset($2) AS change(
      id uuid, fence int, step_count int, added int, status text, tokens int, reasoning int, cached int, cost float8,
      active_ms int, is_progress bool, ending json, steps json
    )
    WHERE runs.id = ANY($1) AND runs.id = change.id
      AND runs.fence = change.fence AND runs.step_count = change.step_count AND completed_at IS NULL
    RETURNING runs.id, session_id, user_id, agent, turn, runs.status, lease_until, completed_at, change.steps
  ), added AS (
    SELECT id AS run_id, user_id, agent, completed_at, step.* FROM changed, json_to_recordset(steps) AS step(
      seq int, occurred_at timestamptz, step_type text, payload json, detail json, deltas int
    )
  ), stored AS (
    INSERT INTO steps (run_id, seq, size, occurred_at, step_type, payload, detail, deltas)
    SELECT run_id, seq, octet_length(payload::text), occurred_at, step_type, payload, detail, deltas FROM added
  )`;

const WAITS_SQL = `
  opened AS (
    INSERT INTO waits (run_id, call_id, user_id, agent, approver, seq)
    SELECT run_id, payload->>'call_id', user_id, agent, payload->>'approver', seq FROM added
    WHERE step_type = 'needs_approval' AND completed_at IS NULL ORDER BY seq
  ), resolved AS (
    UPDATE waits SET outcome_seq = added.seq FROM added
    WHERE waits.run_id = ANY($1) AND waits.run_id = added.run_id AND step_type = 'approval' AND call_id = payload->>'call_id'
  ), abandoned AS (
    DELETE FROM waits USING changed
    WHERE run_id = ANY($1) AND run_id = changed.id AND completed_at IS NOT NULL AND outcome_seq IS NULL
  )`;

const NOW_DUE = `
  SELECT id, CASE
    WHEN completed_at IS NOT NULL THEN (
      SELECT id FROM runs WHERE session_id = changed.session_id AND turn > changed.turn AND completed_at IS NULL ORDER BY turn LIMIT 1
    )
    WHEN status = 'running' AND lease_until IS NULL THEN id
  END AS due
  FROM changed`;

/** A part costs time even when it has no row to write, so a statement has only those that it needs. */
export function appendSql(needs: { waits: boolean; usage: boolean }): string {
  const parts = [RUNS_AND_STEPS, needs.waits && WAITS_SQL, needs.usage && USAGE_SQL];
  return `WITH ${parts.filter(Boolean).join(',')} ${NOW_DUE}`;
}
