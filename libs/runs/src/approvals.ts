import { Injectable } from '@nestjs/common';
import { type Caller, isCustomer, isStaff } from '#auth';
import { Database, type Page, pageOf, type PageRequest, Parameters } from '#database';
import type { Step, StepPayloads } from './step.types.js';
import { viewFor } from './view/view.js';

export const APPROVAL_STATUSES = ['pending', 'decided'] as const;
export type ApprovalStatus = (typeof APPROVAL_STATUSES)[number];

/** What the caller may see of the `needs_approval` step and of the decision, with where they stand. */
export interface Approval extends Partial<StepPayloads['needs_approval']>, Partial<StepPayloads['approval']> {
  run_id: string;
  call_id: string;
  name: string;
  session_id: string;
  agent: string | null;
  end_user: string | null;
  created_at: Date;
}

interface Row extends Pick<Approval, 'run_id' | 'session_id' | 'agent' | 'end_user' | 'created_at'> {
  position: string;
  steps: Step[];
}

/** For a caller who may reach the run. A plain session's call has no approver, and is its owner's to decide. */
export function mayDecide(caller: Caller, { approver }: StepPayloads['needs_approval']): boolean {
  return approver !== 'staff' || isStaff(caller);
}

/** `mayReach` and `mayDecide`, as conditions of which any one will do. */
function decidableBy(caller: Caller, parameters: Parameters): string[] {
  const own = [`user_id = ${parameters.add(caller.userId)}`, `approver IS DISTINCT FROM 'staff'`];
  if (isCustomer(caller)) {
    own.push(`EXISTS (
      SELECT FROM runs JOIN sessions ON sessions.id = session_id
      WHERE runs.id = run_id AND NOT is_hidden AND session_id = coalesce(${parameters.add(caller.sessionId)}, session_id)
    )`);
  }
  return isStaff(caller) ? [`${own.join(' AND ')} AND agent IS NULL`, 'agent IS NOT NULL'] : [own.join(' AND ')];
}

/** The calls that a caller may decide, or might have. */
@Injectable()
export class Approvals {
  constructor(private readonly database: Database) {}

  /** Newest first. */
  async list(
    caller: Caller,
    status: ApprovalStatus,
    { limit, cursor = Number.MAX_SAFE_INTEGER }: PageRequest,
  ): Promise<Page<Approval>> {
    const parameters = new Parameters();
    const wanted = `(outcome_seq IS NULL) = ${parameters.add(status === 'pending')} AND position < ${parameters.add(cursor)}`;
    const firstFew = `ORDER BY position DESC LIMIT ${parameters.add(limit + 1)}`;
    const pages = decidableBy(caller, parameters).map(
      (reach) => `(SELECT * FROM waits WHERE ${reach} AND ${wanted} ${firstFew})`,
    );
    const rows = await this.database.query<Row>(
      `SELECT position, run_id, agent,
         (SELECT session_id FROM runs WHERE id = run_id) AS session_id,
         (SELECT external_id FROM users WHERE id = user_id) AS end_user,
         (SELECT occurred_at FROM steps WHERE run_id = wait.run_id AND seq = wait.seq) AS created_at,
         (
           SELECT json_agg(json_build_object('step_type', step_type, 'payload', payload)) FROM steps
           WHERE run_id = wait.run_id AND seq IN (wait.seq, wait.outcome_seq)
         ) AS steps
       FROM (SELECT * FROM (${pages.join(' UNION ALL ')}) AS found ${firstFew}) AS wait ORDER BY position DESC`,
      parameters.values,
    );
    const { items, next } = pageOf(rows, limit, ({ position }) => Number(position));
    const view = viewFor(caller);
    const toApproval = ({ run_id, session_id, agent, end_user, created_at, steps }: Row): Approval => {
      const shown = steps.map((step) => view.step(step).payload);
      return Object.assign({ run_id, session_id, agent, end_user, created_at }, ...shown) as Approval;
    };
    return { items: items.map(toApproval), next };
  }
}
