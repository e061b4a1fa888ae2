import { Injectable } from '@nestjs/common';
import type { Role } from '#auth';
import { Config, type RunsEndUser } from '#config';
import { Database } from '#database';
import type { Run } from '../run.entity.js';
import { SESSION_SPEC, type Spec } from '../spec.js';

/** A run that this worker now owns, with its session as it stands. */
export interface Claim extends Pick<
  Run,
  | 'id'
  | 'user_id'
  | 'tenant'
  | 'session_id'
  | 'agent'
  | 'trigger'
  | 'depth'
  | 'spec_id'
  | 'replaces_from'
  | 'root_session_id'
  | 'root_agent'
  | 'parent_run_id'
  | 'turn'
  | 'user_message'
  | 'is_answer'
  | 'is_held_back'
  | 'is_for_staff'
  | 'joined'
  | 'options'
  | 'request_id'
  | 'fence'
  | 'attempt'
  | 'stalls'
  | 'active_ms'
  | 'step_count'
  | 'created_at'
> {
  is_takeover: boolean;
  claimed_at: Date;
  began_at: Date;
  username: string | null;
  role: Role;
  end_user: RunsEndUser | null;
  spec: Spec;
  needs_title: boolean;
  summary: string | null;
  summary_turn: number;
  /** The model is not shown this turn or those before it. */
  cut_turn: number;
  cleared_turn: number;
  replacing_turn: number;
  /** Whether any run of its session has a call that may have acted. */
  has_doubts: boolean;
  /** False spares a run the search, for a user who has never stored a memory. */
  has_memories: boolean;
  /** Whether any message of this user's has yet to be read for facts. */
  has_unread_messages: boolean;
}

export type Lease = Pick<Run, 'id' | 'fence'>;

/** Selects a run's `end_user` and `username`, from its rows in `runs` and `users`. */
export const RUNS_USER = `
  CASE WHEN external_id IS NOT NULL THEN
    jsonb_build_object('id', external_id, 'name', users.username, 'attributes', attributes, 'private', private)
      || coalesce(profile, '{}')
      || jsonb_strip_nulls(jsonb_build_object('tenant', users.tenant))
      || CASE WHEN is_visitor THEN '{"visitor": true}' ELSE '{}' END::jsonb
  END AS end_user,
  CASE WHEN profile->'name' IS NULL THEN users.username ELSE profile->>'name' END AS username`;

/** Selects all of a `Claim` but `is_takeover` and `spec`, from its rows in `runs`, `sessions` and `users`. */
export const CLAIM_COLUMNS = `
  runs.id, runs.user_id, runs.tenant, session_id, runs.agent, turn, user_message, is_answer, is_held_back, is_for_staff,
  joined, options, request_id, fence, attempt, stalls, trigger, depth, spec_id, replaces_from, runs.root_session_id,
  root_agent, parent_run_id, active_ms, step_count, runs.created_at, began_at, now() AS claimed_at, ${RUNS_USER}, role,
  summary, summary_turn, greatest(cut_turn, summary_turn) AS cut_turn, cleared_turn, replacing_turn,
  name IS NULL AS needs_title, memory_version > 0 AS has_memories,
  EXISTS (SELECT FROM outbox WHERE lane = runs.user_id::text) AS has_unread_messages,
  EXISTS (
    SELECT FROM runs AS other WHERE other.has_doubts AND coalesce(other.root_session_id, other.session_id) = runs.session_id
  ) AS has_doubts`;

// Unowned, not parked, and first in its session. An earlier run can only end, so the last part needs no lock.
const IS_DUE = `
  runs.completed_at IS NULL AND NOT runs.is_parked AND (runs.lease_until IS NULL OR runs.lease_until < now())
  AND NOT EXISTS (
    SELECT FROM runs AS earlier WHERE earlier.session_id = runs.session_id AND earlier.turn < runs.turn AND earlier.completed_at IS NULL
  )`;

// Abandoned runs go first. Then the run whose user would hold the fewest slots with it, and has the fewest waiting.
const DUE = `
  WITH due AS (
    SELECT id, user_id, stalls, lease_until, created_at,
      row_number() OVER (PARTITION BY user_id ORDER BY created_at) AS place
    FROM runs WHERE ${IS_DUE} AND created_at <= now() - make_interval(secs => $1)
  ), demand AS (
    SELECT user_id, count(*) FILTER (WHERE lease_until > now()) AS held, count(*) AS unfinished
    FROM runs WHERE completed_at IS NULL AND NOT is_parked AND user_id IN (SELECT user_id FROM due) GROUP BY user_id
  )
  SELECT id, stalls FROM due JOIN demand USING (user_id)
  ORDER BY lease_until IS NULL, stalls, held + place, unfinished, created_at LIMIT $2`;

// A lease that is set but over means that a worker stopped in mid-run, so the claim is a takeover.
// A run with no spec yet is pinned to its session's settings as they are now.
const CLAIM = `
  WITH due AS (
    SELECT session_id AS id, spec_id AS pinned_id, (lease_until IS NOT NULL)::int AS takeovers FROM runs
    WHERE id = $1 AND ${IS_DUE} AND (lease_until IS NULL OR $3::int IS NULL OR stalls < $3) FOR NO KEY UPDATE
  ), present AS (
    SELECT encode(sha256(convert_to(id || body::text, 'UTF8')), 'base64') AS id, id AS session_id, body FROM (
      SELECT id, ${SESSION_SPEC} AS body FROM due JOIN sessions USING (id) WHERE pinned_id IS NULL
    ) AS settings
  ), kept AS (
    INSERT INTO specs (id, session_id, body) TABLE present ON CONFLICT DO NOTHING
  )
  UPDATE runs SET status = 'running', fence = fence + 1, lease_until = now() + make_interval(secs => $2),
    is_for_staff = is_for_staff OR (fence = 0 AND mode = 'human'),
    began_at = coalesce(began_at, now()), attempt = attempt + takeovers, stalls = stalls + takeovers, spec_id = coalesce(spec_id, (SELECT id FROM present))
  FROM due, sessions, users
  WHERE runs.id = $1 AND sessions.id = runs.session_id AND users.id = runs.user_id
  RETURNING ${CLAIM_COLUMNS}, takeovers > 0 AS is_takeover,
    coalesce((SELECT body FROM present), (SELECT body FROM specs WHERE id = pinned_id)) AS spec`;

// A row that is locked is being appended to or cancelled. Waiting for it could deadlock with a grouped append.
const RENEW = `
  WITH held AS (
    SELECT id FROM runs JOIN unnest($1::uuid[], $2::int[]) AS lease(id, fence) USING (id, fence)
    WHERE runs.id = ANY($1) AND status = 'running' AND lease_until IS NOT NULL FOR NO KEY UPDATE OF runs SKIP LOCKED
  )
  UPDATE runs SET lease_until = now() + make_interval(secs => $3) WHERE id = ANY(ARRAY(SELECT id FROM held)) RETURNING id`;

/** Who owns which run. Every time here is the database's, so workers' clocks don't matter. */
@Injectable()
export class Claims {
  constructor(
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  /** Takes a run if it is due. One that has stalled `stallLimit` times is left alone. */
  async claim(runId: string, stallLimit: number | null): Promise<Claim | undefined> {
    const [claim] = await this.database.query<Claim>(CLAIM, [runId, this.config.env.RUN_LEASE, stallLimit]);
    return claim;
  }

  /** Runs that nobody owns, most deserving first. A run submitted in the last `graceSeconds` is left to its job. */
  due(graceSeconds: number, limit: number): Promise<Pick<Run, 'id' | 'stalls'>[]> {
    return this.database.query(DUE, [graceSeconds, limit]);
  }

  /** Gives the ids of the runs whose lease it extended. */
  async renew(leases: Lease[]): Promise<Set<string>> {
    return new Set(await this.database.ids(RENEW, [...columnsOf(leases), this.config.env.RUN_LEASE]));
  }

  /** The ids of the runs that have been neither cancelled, deleted nor taken over. */
  async stillHeld(leases: Lease[]): Promise<Set<string>> {
    const sql = `SELECT id FROM runs JOIN unnest($1::uuid[], $2::int[]) AS lease(id, fence) USING (id, fence)
                 WHERE runs.id = ANY($1) AND status <> 'cancelled'`;
    return new Set(await this.database.ids(sql, columnsOf(leases)));
  }

  /** The messages that have joined a run after the first `count`. */
  async inboxAfter(runId: string, count: number): Promise<string[]> {
    const sql = 'SELECT message FROM inbox WHERE run_id = $1 AND place > $2 ORDER BY place';
    return (await this.database.query<{ message: string }>(sql, [runId, count])).map(({ message }) => message);
  }

  /** Notes that a run's message has passed the team's `message` function. */
  async admit({ id, fence }: Lease): Promise<void> {
    await this.database.query('UPDATE runs SET is_held_back = false WHERE id = $1 AND fence = $2', [id, fence]);
  }

  /** Ends a lease early. A deploy is no fault of the run, so the takeover that follows is not held against it. */
  async release({ id, fence }: Lease): Promise<void> {
    await this.database.query(
      `UPDATE runs SET lease_until = '-infinity', fence = fence + 1, stalls = stalls - 1
       WHERE id = $1 AND fence = $2 AND status = 'running' AND lease_until IS NOT NULL`,
      [id, fence],
    );
  }
}

function columnsOf(leases: Lease[]): [string[], number[]] {
  return [leases.map(({ id }) => id), leases.map(({ fence }) => fence)];
}
