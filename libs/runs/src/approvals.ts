import { Injectable } from '@nestjs/common';
import { type Caller, isCustomer, namesOf, reachOf, scopeSql } from '#auth';
import { Database, type Page, pageOf, type PageRequest, Parameters } from '#database';
import { unprivateArguments } from './calls.js';
import type { Approver, Arguments, Step, StepPayloads } from './step.types.js';
import { type View, viewFor, WHOLE_VIEW } from './view/view.js';

export const APPROVAL_STATUSES = ['pending', 'decided'] as const;
export type ApprovalStatus = (typeof APPROVAL_STATUSES)[number];

/** What the caller may see of the `needs_approval` step and of the decision, with where they stand. */
export interface Approval extends Partial<StepPayloads['needs_approval']>, Partial<StepPayloads['approval']> {
  run_id: string;
  call_id: string;
  name: string;
  session_id: string;
  /** The session of the conversation, which differs for a child run's call. */
  root_session_id: string;
  agent: string | null;
  end_user: string | null;
  tenant?: string;
  created_at: Date;
  /** The name, email or outside id of `decided_by`. Only in lists, and not for end users. */
  decided_by_name?: string;
  /** The model's own, if staff put others in their place. Like the next two, only in lists and not for end users. */
  asked_arguments?: Arguments;
  /** What became of a call that was approved. */
  effect?: 'under_way' | 'done' | 'failed' | 'unknown' | 'never_ran';
  /** The start of its result, if that was an error. */
  error?: string;
}

export interface ApprovalFilter {
  status: ApprovalStatus;
  /** A conversation, with its child runs and background calls. */
  session_id?: string;
  tenant?: string;
  order?: 'newest' | 'oldest';
  /** `customer` is the calls that another user is to confirm, and `me` the rest. */
  for?: 'me' | 'customer';
}

interface Row extends Pick<
  Approval,
  'run_id' | 'session_id' | 'root_session_id' | 'agent' | 'end_user' | 'created_at'
> {
  tenant: string | null;
  position: string;
  steps: Step[];
  has_ended: boolean;
  result: StepPayloads['tool_result'] | null;
}

const ERROR_LENGTH = 300;

/** The tools whose calls a user may decide in an agent's session, by the policies as they are now. */
export type UsersTools = readonly string[];

/** A plain session's call has no approver, and is its owner's to decide. */
export function approverOf(asked: StepPayloads['needs_approval'], usersTools: UsersTools): Approver | undefined {
  return asked.approver && (usersTools.includes(asked.name) ? 'user' : 'staff');
}

const TOOL_NAME = `(SELECT payload->>'name' FROM steps WHERE run_id = waits.run_id AND seq = waits.seq)`;

/** Conditions of which any one will do. In their own sessions, users decide only what `approverOf` leaves to them. */
function decidableBy(caller: Caller, filter: ApprovalFilter, usersTools: UsersTools, parameters: Parameters): string[] {
  const isUsers = (): string =>
    filter.status === 'pending' ? `${TOOL_NAME} = ANY(${parameters.add(usersTools)})` : `approver = 'user'`;
  const isAnothers = (): string => `(user_id <> ${parameters.add(caller.userId)} AND ${isUsers()})`;
  const whose = filter.for ? ` AND ${isAnothers()} IS ${filter.for === 'me' ? 'NOT TRUE' : 'TRUE'}` : '';
  return reachOf(caller, 'decide', filter.tenant).map((scope) => {
    const reach = scopeSql(scope, 'waits', parameters) + whose;
    return scope.userId ? `${reach} AND (approver IS NULL OR ${isUsers()})` : reach;
  });
}

function inConversation(sessionId: string): string {
  return `run_id = ANY(ARRAY(SELECT id FROM runs WHERE session_id = ${sessionId} OR root_session_id = ${sessionId}))`;
}

// Spelt so that the indexes match: PostgreSQL rewrites `= false` as `IS NOT NULL`, and then sorts every row.
const HAS_STATUS: Record<ApprovalStatus, string> = {
  pending: '(outcome_seq IS NULL) IS TRUE',
  decided: '(outcome_seq IS NULL) IS FALSE',
};

/** Selects a `Row` for each row of `waits` that a query gives. */
function rowsOf(waits: string): string {
  return `
    SELECT position, run_id, wait.agent, runs.tenant,
      CASE WHEN trigger = 'background' THEN root_session_id ELSE session_id END AS session_id,
      coalesce(root_session_id, session_id) AS root_session_id,
      (SELECT external_id FROM users WHERE id = wait.user_id) AS end_user,
      (SELECT occurred_at FROM steps WHERE run_id = wait.run_id AND seq = wait.seq) AS created_at,
      (
        SELECT json_agg(json_build_object('step_type', step_type, 'payload', payload) ORDER BY seq) FROM steps
        WHERE run_id = wait.run_id AND seq IN (wait.seq, wait.outcome_seq)
      ) AS steps,
      completed_at IS NOT NULL AS has_ended,
      (
        SELECT payload FROM steps WHERE run_id = wait.run_id AND seq > wait.outcome_seq
          AND step_type = 'tool_result' AND payload->>'call_id' = wait.call_id ORDER BY seq LIMIT 1
      ) AS result
    FROM (${waits}) AS wait JOIN runs ON runs.id = run_id`;
}

// From the steps, since the row of a call that was never decided goes when its run ends.
const AS_OF_EVENT = `
  SELECT 0 AS position, run_id, $2::text AS call_id, agent, user_id, min(seq) AS seq, CASE WHEN $3 THEN max(seq) END AS outcome_seq
  FROM steps JOIN runs ON id = run_id
  WHERE run_id = $1 AND step_type IN ('needs_approval', 'approval') AND payload->>'call_id' = $2
  GROUP BY run_id, agent, user_id`;

function toApproval(
  { run_id, session_id, root_session_id, agent, end_user, tenant, created_at, steps }: Row,
  view: View,
): Approval {
  const shown = steps.map((step) => view.step(step).payload);
  return Object.assign(
    { run_id, session_id, root_session_id, agent, end_user, tenant: tenant ?? undefined, created_at },
    ...shown,
  ) as Approval;
}

function effectOf({ result, has_ended }: Row): Pick<Approval, 'effect' | 'error'> {
  if (!result) return { effect: has_ended ? 'never_ran' : 'under_way' };
  if (!result.error) return { effect: 'done' };
  const effect = result.error === 'failed' || result.outcome === 'none' ? 'failed' : 'unknown';
  return { effect, error: result.result.slice(0, ERROR_LENGTH).toWellFormed() };
}

function sequelOf(row: Row): Pick<Approval, 'asked_arguments' | 'effect' | 'error'> {
  const [asked, decision] = row.steps as [Step<'needs_approval'>, Step<'approval'>?];
  if (!decision?.payload.approved) return {};
  return { ...effectOf(row), asked_arguments: decision.payload.arguments && asked.payload.arguments };
}

/** The calls that a caller may decide, or might have. */
@Injectable()
export class Approvals {
  constructor(private readonly database: Database) {}

  async list(
    caller: Caller,
    filter: ApprovalFilter,
    { limit, cursor }: PageRequest,
    usersTools: UsersTools,
  ): Promise<Page<Approval>> {
    const { status, session_id, order } = filter;
    const parameters = new Parameters();
    const [direction, beyond, start] = order === 'oldest' ? ['ASC', '>', 0] : ['DESC', '<', Number.MAX_SAFE_INTEGER];
    const wanted = `kind = 'approval' AND ${HAS_STATUS[status]} AND position ${beyond} ${parameters.add(cursor ?? start)}`;
    const where = session_id ? `${wanted} AND ${inConversation(parameters.add(session_id))}` : wanted;
    const firstFew = `ORDER BY position ${direction} LIMIT ${parameters.add(limit + 1)}`;
    const pages = decidableBy(caller, filter, usersTools, parameters).map(
      (reach) => `(SELECT * FROM waits WHERE ${reach} AND ${where} ${firstFew})`,
    );
    const page = `SELECT * FROM (${pages.join(' UNION ')}) AS found ${firstFew}`;
    const rows = await this.database.queryUnprepared<Row>(
      `${rowsOf(page)} ORDER BY position ${direction}`,
      parameters.values,
    );
    for (const step of status === 'pending' ? rows.flatMap(({ steps }) => steps) : []) {
      if (step.step_type === 'needs_approval') step.payload.approver = approverOf(step.payload, usersTools);
    }
    const { items, next } = pageOf(rows, limit, ({ position }) => Number(position));
    const shown = items.map((row) => ({
      ...toApproval(row, viewFor(caller)),
      ...(!isCustomer(caller) && sequelOf(row)),
    }));
    return { items: await this.withNames(caller, shown), next };
  }

  /** For a webhook: one approval as it was when it was asked for, or once it was decided. */
  async asOf(runId: string, callId: string, status: ApprovalStatus): Promise<Approval | undefined> {
    const [row] = await this.database.query<Row>(rowsOf(AS_OF_EVENT), [runId, callId, status === 'decided']);
    if (!row) return undefined;
    const approval = toApproval(row, WHOLE_VIEW);
    return { ...approval, arguments: unprivateArguments({ arguments: {}, ...approval }) ?? {} };
  }

  private async withNames(caller: Caller, approvals: Approval[]): Promise<Approval[]> {
    const ids = approvals.flatMap(({ decided_by }) => decided_by ?? []);
    const names = await namesOf(this.database, caller, ids);
    return approvals.map((approval) => ({ ...approval, decided_by_name: names.get(approval.decided_by) ?? undefined }));
  }
}
