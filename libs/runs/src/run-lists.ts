import { Injectable } from '@nestjs/common';
import { type Caller, isStaff, reachOf, scopeSql, tenantFor } from '#auth';
import { Database, type Page, pageOf, type PageRequest, Parameters } from '#database';
import type { Feedback } from './run.entity.js';
import { type RunState, STATE_COLUMNS } from './run-reader.js';
import { ENDINGS, type RunStatus } from './step.types.js';
import type { Period } from './usage/usage.js';

export interface RunFilter extends Period {
  status?: RunStatus;
  agent?: string;
  end_user?: string;
  tenant?: string;
  variant?: string;
  /** Its own call, or one that it left to the background. */
  awaiting?: 'approval';
  feedback?: Feedback['rating'];
}

/** A run's time in microseconds, and its id. */
export const RUN_CURSOR = /^\d{1,16}_[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

export const PREVIEW_LENGTH = 200;

/** What a list of conversations shows of a run, besides its status. */
export interface RunPreview {
  /** The start of its message. */
  preview: string;
  awaiting: 'approval' | null;
  /** Its conversation's, as it is now. */
  mode: 'agent' | 'human';
}

export type PreviewedRun = RunState & RunPreview;

const AWAITS_APPROVAL = `id = ANY(ARRAY(
  SELECT CASE WHEN trigger = 'background' THEN parent_run_id ELSE id END FROM waits JOIN runs ON id = run_id
  WHERE kind = 'approval' AND (outcome_seq IS NULL) IS TRUE
))`;

// The same for one row, which need not read every wait.
const AWAITING = `CASE WHEN EXISTS (
  SELECT FROM waits WHERE kind = 'approval' AND outcome_seq IS NULL AND run_id = ANY(runs.id || ARRAY(
    SELECT id FROM runs AS call
    WHERE call.root_session_id = coalesce(runs.root_session_id, runs.session_id)
      AND call.parent_run_id = runs.id AND call.trigger = 'background'
  ))
) THEN 'approval' END`;

const PREVIEW_COLUMNS = `substr(user_message, 1, ${PREVIEW_LENGTH}) AS preview, ${AWAITING} AS awaiting,
  (SELECT mode FROM sessions WHERE id = coalesce(runs.root_session_id, session_id)) AS mode`;

const NEWEST_FIRST = 'ORDER BY created_at DESC, id DESC';

/** Lists runs across sessions. Each filter has an index in the list's order, so a page costs the same at any size. */
@Injectable()
export class RunLists {
  constructor(private readonly database: Database) {}

  /** The caller's own runs and, for staff, every agent's. */
  async list(
    caller: Caller,
    filter: RunFilter,
    { limit, cursor }: PageRequest<string>,
  ): Promise<Page<PreviewedRun, string>> {
    const parameters = new Parameters();
    const conditions = conditionsOf({ ...filter, tenant: tenantFor(caller, filter.tenant) }, cursor, parameters).join(
      ' AND ',
    );
    const firstFew = `${NEWEST_FIRST} LIMIT ${parameters.add(limit + 1)}`;
    const ratings = ratingsOf(caller, filter, parameters);
    const scopes = reachOf(caller, 'oversee', filter.tenant);
    // These filters find only agents' runs, which are all in the widest scope.
    const needed = (filter.agent ?? filter.end_user ?? filter.variant) === undefined ? scopes : scopes.slice(0, 1);
    const reaches = needed.map((scope) => scopeSql(scope, 'runs', parameters));
    const pages = reaches.flatMap((reach) =>
      ratings.map((rating) => `(SELECT id FROM runs WHERE ${reach} AND ${rating} AND ${conditions} ${firstFew})`),
    );
    const rows = await this.database.queryUnprepared<PreviewedRun & { position: string }>(
      `SELECT ${STATE_COLUMNS}, ${PREVIEW_COLUMNS},
         (extract(epoch FROM created_at) * 1000000)::bigint || '_' || id AS position
       FROM runs WHERE id = ANY(ARRAY(${pages.join(' UNION ALL ')})) ${firstFew}`,
      parameters.values,
    );
    return pageOf(rows, limit, ({ position }) => position);
  }
}

/** The filter's rating, as conditions of which any one will do. */
function ratingsOf(caller: Caller, { feedback }: RunFilter, parameters: Parameters): string[] {
  if (!feedback) return ['true'];
  const columns = isStaff(caller) ? ['feedback', 'staff_feedback'] : ['feedback'];
  return columns.map((column) => `${column} IS NOT NULL AND ${column}->>'rating' = ${parameters.add(feedback)}`);
}

function conditionsOf(filter: RunFilter, cursor: string | undefined, parameters: Parameters): string[] {
  const { status, agent, end_user, tenant, variant, since, until } = filter;
  const conditions = [`trigger <> 'background' AND trigger <> 'staff'`];
  if (status) conditions.push(statusCondition(status, parameters));
  if (agent) conditions.push(`agent = ${parameters.add(agent)}`);
  if (end_user) {
    const isOfTenant = tenant === undefined ? 'IS NULL' : `= ${parameters.add(tenant)}`;
    conditions.push(
      `user_id = (SELECT id FROM users WHERE external_id = ${parameters.add(end_user)} AND tenant ${isOfTenant})`,
    );
  }
  if (variant) conditions.push(`variant = ${parameters.add(variant)}`);
  if (filter.awaiting) conditions.push(AWAITS_APPROVAL);
  if (since) conditions.push(`created_at >= ${parameters.add(since)}`);
  if (until) conditions.push(`created_at < ${parameters.add(until)}`);
  if (cursor) {
    const [microseconds, id] = cursor.split('_').map((part) => parameters.add(part));
    conditions.push(
      `(created_at, id) < ('epoch'::timestamptz + ${microseconds}::float8 * interval '1 microsecond', ${id})`,
    );
  }
  return conditions;
}

/** The status itself has no index, so this adds a condition that has. */
function statusCondition(status: RunStatus, parameters: Parameters): string {
  const hasStatus = `status = ${parameters.add(status)}`;
  if (status === 'completed') return hasStatus;
  if (status === 'queued' || status === 'running') return `${hasStatus} AND completed_at IS NULL AND NOT is_parked`;
  const [ending] = Object.entries(ENDINGS).find(([, endsAs]) => endsAs === status) ?? [];
  return `${hasStatus} AND ${ending ? `ending->>'step_type' = ${parameters.add(ending)}` : 'completed_at IS NULL'}`;
}
