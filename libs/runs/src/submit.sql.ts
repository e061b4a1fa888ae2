import { CLAIM_COLUMNS } from './journal/claims.js';
import { isSpentSql, isTenantsSpentSql, type Spent } from './usage/budgets.js';

/** Why a run was not inserted, unless its session is busy or is not the caller's. */
export type Obstacle = 'agent_removed' | Spent | 'too_many_active_runs';

// One statement, so that no lock is held across the network. Each UPDATE waits for its row, and then compares it
// with what our snapshot saw, to count the submissions that overtook this one: those runs are not in the snapshot.
// The session's lock also puts turns in the order of their commits.
// With a `lease`, an agent's run that is first in its session is inserted as claimed, which saves it a commit.
export const INSERT_RUN = `
  WITH given AS NOT MATERIALIZED (
    SELECT $1::uuid AS owner, $2::uuid AS session, $3::text AS on_busy, $9::int AS cap, $10::json AS agents, $11::bool AS without_hidden,
      $12::text AS trigger, $13::int AS replaced_turn, $16::text[] AS only_agents, $17::bool AS is_paid_for,
      $18::uuid AS run, make_interval(secs => $19) AS lease
  ), seen AS (
    SELECT last_turn, submissions, agent, terms->>'version' AS version, coalesce((terms->>'screens')::bool, false) AS screens,
      EXISTS (SELECT FROM runs WHERE session_id = session AND completed_at IS NULL) AS is_busy,
      EXISTS (SELECT FROM runs WHERE session_id = session AND turn = last_turn AND status = 'needs_input') AS has_asked,
      CASE
        WHEN agent IS NULL THEN NULL
        WHEN terms IS NULL THEN 'agent_removed'
        WHEN mode = 'human' THEN NULL
        WHEN is_paid_for AND ${isTenantsSpentSql('users.tenant')} THEN 'month'
        WHEN ${isSpentSql('owner', 'sessions.agent', `terms->'budget'`)} THEN 'day'
      END AS obstacle
    FROM given, sessions JOIN users ON users.id = user_id, LATERAL (SELECT agents->agent AS terms) AS of_agent
    WHERE sessions.id = session AND user_id = owner AND root_session_id IS NULL AND NOT (is_hidden AND without_hidden)
      AND NOT (is_internal AND without_hidden AND trigger = 'message') AND (only_agents IS NULL OR agent = ANY(only_agents))
  ), counted AS (
    UPDATE users SET submissions = users.submissions + 1 FROM given, seen
    WHERE id = owner AND cap IS NOT NULL AND obstacle IS NULL AND users.submissions - seen.submissions + (
      SELECT count(*) FROM runs
      WHERE user_id = owner AND completed_at IS NULL AND root_session_id IS NULL AND (session_id <> session OR NOT (on_busy = 'interrupt' OR turn >= coalesce(replaced_turn, turn + 1)))
    ) < cap
    RETURNING id
  ), verdict AS (
    SELECT coalesce(obstacle, CASE WHEN cap IS NOT NULL AND NOT EXISTS (SELECT FROM counted) THEN 'too_many_active_runs' END) AS obstacle
    FROM given, seen
  ), taken AS (
    UPDATE sessions SET last_turn = sessions.last_turn + 1,
      waiting_since = CASE WHEN mode = 'human' AND trigger = 'message' THEN coalesce(waiting_since, clock_timestamp()) ELSE waiting_since END,
      replacing_turn = CASE WHEN replaced_turn IS NULL THEN replacing_turn ELSE sessions.last_turn + 1 END,
      cut_turn = CASE WHEN cut_turn >= replaced_turn THEN 0 ELSE cut_turn END,
      summary = CASE WHEN summary_turn >= replaced_turn THEN NULL ELSE summary END,
      summary_turn = CASE WHEN summary_turn >= replaced_turn THEN cleared_turn ELSE summary_turn END
    FROM given, seen, verdict
    WHERE id = session AND user_id = owner AND verdict.obstacle IS NULL AND NOT (is_hidden AND without_hidden)
      AND NOT EXISTS (SELECT FROM inbox WHERE session_id = session AND idempotency_key = $7)
      AND NOT (on_busy = 'reject' AND (is_busy OR sessions.last_turn <> seen.last_turn))
    RETURNING sessions.last_turn AS turn, seen.agent, version, screens, mode = 'human' AS is_for_staff,
      trigger = 'message' AND has_asked AND sessions.last_turn = seen.last_turn + 1 AS is_answer,
      lease IS NOT NULL AND version IS NOT NULL AND NOT is_busy AND sessions.last_turn = seen.last_turn + 1 AS is_claimed
  ), replaced AS (
    -- A run that is replaced hands on all that it had replaced itself.
    SELECT min(coalesce(replaces_from, turn)) AS first_turn, bool_or(is_answer AND turn = replaced_turn) AS was_answer
    FROM given, runs WHERE replaced_turn IS NOT NULL AND session_id = session AND turn >= replaced_turn
  ), inserted AS (
    INSERT INTO runs (
      user_id, session_id, turn, is_answer, trigger, agent, spec_id, cost_usd,
      user_message, options, request_id, idempotency_key, request_hash, message_id, replaces_from, profile, is_held_back, is_for_staff,
      id, status, fence, began_at, lease_until
    )
    SELECT owner, session, turn, coalesce(was_answer, is_answer), trigger, agent, version, 0, $4, $5, $6, $7, $8, $14, first_turn, $15,
      screens, is_for_staff, run, CASE WHEN is_claimed THEN 'running' ELSE 'queued' END, is_claimed::int,
      CASE WHEN is_claimed THEN now() END, CASE WHEN is_claimed THEN now() + lease END
    FROM given, taken, replaced
    RETURNING *
  ), claim AS (
    SELECT ${CLAIM_COLUMNS}, false AS is_takeover, (SELECT body FROM specs WHERE id = spec_id) AS spec
    FROM inserted AS runs JOIN sessions ON sessions.id = session_id JOIN users ON users.id = runs.user_id WHERE fence > 0
  )
  SELECT obstacle, (SELECT turn FROM inserted) AS given_turn, claim.* FROM verdict LEFT JOIN claim ON true`;

const MOST_JOINED = 100;

// Under the run's lock, which its ending needs too. So the ending sees this message, or this statement the ending.
export const JOIN_RUN = `
  WITH head AS (
    SELECT runs.id FROM runs JOIN sessions ON sessions.id = session_id
    WHERE session_id = $2 AND runs.user_id = $1 AND completed_at IS NULL AND sessions.root_session_id IS NULL AND mode = 'agent'
      AND NOT ((is_hidden OR is_internal) AND $3) AND (sessions.agent IS NULL OR $4::json->sessions.agent IS NOT NULL)
      AND ($5::text[] IS NULL OR sessions.agent = ANY($5))
      AND NOT EXISTS (SELECT FROM runs WHERE session_id = $2 AND idempotency_key = $9)
      AND NOT ${isTenantsSpentSql('runs.tenant')}
      AND NOT ${isSpentSql('$1', 'sessions.agent', `$4::json->sessions.agent->'budget'`)}
    ORDER BY turn LIMIT 1
  ), taken AS (
    UPDATE runs SET joined = joined + 1 FROM head
    -- A run whose own message may yet be turned away takes no other.
    WHERE runs.id = head.id AND completed_at IS NULL AND NOT is_parked AND NOT is_for_staff AND NOT is_held_back AND joined < ${MOST_JOINED}
      -- Nor one from a token that says other things of its user, since calls are bound to those.
      AND profile::jsonb IS NOT DISTINCT FROM $11::jsonb
    RETURNING runs.id, status, turn, joined
  ), kept AS (
    INSERT INTO inbox (run_id, place, session_id, message, options, message_id, idempotency_key, request_hash)
    SELECT id, joined, $2, $6, $7, $8, $9, $10 FROM taken
  )
  SELECT id, status, turn, joined AS "joinedAs" FROM taken`;
