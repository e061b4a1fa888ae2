// The one statement that stores steps. What follows from a step is written with it, so it happens exactly once.
import { GIVEN_IDS } from '#database';
import { OUTBOX_SQL } from '#platform';
import { USAGE_SQL } from '../usage/usage.sql.js';
import { TOPICS } from './consequences.js';

const RUNS_AND_STEPS = `
  changed AS (
    UPDATE runs SET
      status = change.status,
      is_parked = change.is_parked,
      step_count = runs.step_count + change.added,
      tokens_used = runs.tokens_used + change.tokens,
      reasoning_tokens = runs.reasoning_tokens + change.reasoning,
      cached_tokens = runs.cached_tokens + change.cached,
      cost_usd = runs.cost_usd + change.cost,
      active_ms = coalesce(change.active_ms, runs.active_ms),
      stalls = CASE WHEN change.is_progress THEN 0 ELSE stalls END,
      lease_until = CASE WHEN change.status = 'running' AND change.active_ms IS NOT NULL THEN now() + make_interval(secs => $3) END,
      has_doubts = runs.has_doubts OR change.has_doubts,
      is_held_back = is_held_back AND NOT change.hands_off,
      variant = coalesce(change.variant, runs.variant),
      ending = change.ending,
      completed_at = CASE WHEN change.ending IS NOT NULL THEN now() END
    FROM json_to_recordset($2) AS change(
      id uuid, fence int, step_count int, added int, status text, tokens int, reasoning int, cached int, cost float8,
      active_ms int, is_parked bool, is_progress bool, has_doubts bool, variant text, read int, hands_off bool,
      ending json, steps json, outbox json, used json
    )
    WHERE runs.id = ANY(${GIVEN_IDS}) AND runs.id = change.id
      AND runs.fence = change.fence AND runs.step_count = change.step_count AND completed_at IS NULL
      AND runs.joined <= coalesce(change.read, runs.joined)
    RETURNING runs.id, session_id, user_id, tenant, agent, turn, runs.status, lease_until, completed_at, change.steps, change.outbox,
      change.used, spec_id, request_id, depth, root_session_id, root_agent, profile, runs.variant, runs.joined
  ), added AS (
    SELECT id AS run_id, user_id, agent, completed_at, step.*
    FROM changed, json_to_recordset(steps) AS step(
      seq int, occurred_at timestamptz, step_type text, payload json, detail json, deltas int, starts json, "handsOff" text
    )
  ), stored AS (
    INSERT INTO steps (run_id, seq, size, occurred_at, step_type, payload, detail, deltas)
    SELECT run_id, seq, octet_length(payload::text), occurred_at, step_type, payload, detail, deltas FROM added
  )`;

// An approval's row stays once it is decided, for the staff's list. Any other goes with its result.
const WAITS_SQL = `
  opened AS (
    INSERT INTO waits (run_id, call_id, kind, user_id, agent, approver, seq, connection, expires_at)
    SELECT run_id, payload->>'call_id', coalesce(payload->>'for', 'approval'), user_id, agent, payload->>'approver', seq,
      payload->>'connection', (payload->>'expires_at')::timestamptz
    FROM added WHERE step_type IN ('needs_approval', 'waiting') AND completed_at IS NULL ORDER BY seq
  ), decided AS (
    UPDATE waits SET outcome_seq = added.seq FROM added
    WHERE waits.run_id = ANY(${GIVEN_IDS}) AND waits.run_id = added.run_id AND kind = 'approval'
      AND step_type = 'approval' AND call_id = payload->>'call_id'
  ), closed AS (
    DELETE FROM waits USING added
    WHERE waits.run_id = ANY(${GIVEN_IDS}) AND waits.run_id = added.run_id AND outcome_seq IS NULL AND (
      completed_at IS NOT NULL OR (kind <> 'approval' AND step_type IN ('tool_result', 'signed_in') AND call_id = payload->>'call_id')
    )
  ), unread AS (
    INSERT INTO outbox (run_id, topic) SELECT id, '${TOPICS.unread}' FROM changed WHERE joined > 0 AND status IN ('failed', 'cancelled')
  )`;

// A conversation that staff have already keeps its place in their queue.
const HANDOFFS_SQL = `
  handed_off AS (
    UPDATE sessions SET mode = 'human', handoff_reason = "handsOff", handed_off_at = now(), waiting_since = clock_timestamp()
    FROM added JOIN changed ON changed.id = added.run_id
    WHERE "handsOff" IS NOT NULL AND sessions.id = coalesce(changed.root_session_id, changed.session_id) AND mode = 'agent'
  )`;

// An inner run has the same id as its session, which is named so that no model is asked for a title.
const INNER_RUNS_SQL = `
  begun AS (
    SELECT inner_run.id, inner_run.trigger, message, options, fingerprint, changed.user_id, request_id, profile,
      coalesce(inner_run.agent, changed.agent) AS agent,
      coalesce(inner_run.spec_id, changed.spec_id) AS spec_id,
      changed.id AS parent_run_id,
      depth + (inner_run.trigger = 'agent')::int AS depth,
      coalesce(root_session_id, session_id) AS root_session_id,
      coalesce(changed.root_agent, changed.agent) AS root_agent
    FROM added JOIN changed ON changed.id = added.run_id, json_to_record(starts) AS inner_run(
      id uuid, trigger text, agent text, spec_id text, message text, options json, fingerprint text
    ) WHERE starts IS NOT NULL
  ), inner_sessions AS (
    INSERT INTO sessions (id, user_id, agent, end_user, root_session_id, name, last_turn)
    SELECT id, user_id, agent, (SELECT external_id FROM users WHERE id = user_id), root_session_id, trigger, 1 FROM begun
  ), inner_runs AS (
    INSERT INTO runs (
      id, session_id, turn, is_answer, cost_usd, user_message, options, request_hash,
      user_id, request_id, profile, trigger, agent, spec_id, parent_run_id, depth, root_session_id, root_agent
    )
    SELECT id, id, 1, false, 0, message, options, fingerprint,
      user_id, request_id, profile, trigger, agent, spec_id, parent_run_id, depth, root_session_id, root_agent
    FROM begun
  )`;

const NOW_DUE = `
  SELECT id, joined, CASE
    WHEN completed_at IS NOT NULL THEN (
      SELECT id FROM runs WHERE session_id = changed.session_id AND turn > changed.turn AND completed_at IS NULL ORDER BY turn LIMIT 1
    )
    WHEN status = 'running' AND lease_until IS NULL THEN id
  END AS due
  FROM changed`;

/** A part costs time even when it has no row to write, so a statement has only those that it needs. */
export function appendSql(needs: Record<'waits' | 'innerRuns' | 'handoffs' | 'outbox' | 'usage', boolean>): string {
  const parts = [
    RUNS_AND_STEPS,
    needs.waits && WAITS_SQL,
    needs.innerRuns && INNER_RUNS_SQL,
    needs.handoffs && HANDOFFS_SQL,
    needs.outbox && OUTBOX_SQL,
    needs.usage && USAGE_SQL,
  ];
  return `WITH ${parts.filter(Boolean).join(',')} ${NOW_DUE}`;
}
