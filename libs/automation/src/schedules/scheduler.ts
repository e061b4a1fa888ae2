import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { asOwner } from '#auth';
import { Config } from '#config';
import { ignoreRefusal } from '#core';
import { Database, type Transaction } from '#database';
import { isTenantsSpentSql, RunSubmitter } from '#runs';
import { Log } from '#telemetry';
import { Workflows } from '../workflows/workflows.js';
import type { Schedule } from './schedule.entity.js';
import { timesAfter } from './times.js';

const ANY_DUE = 'SELECT FROM schedules WHERE next_at <= now() LIMIT 1';

// The lock is why a time fires once among several workers: the run and the next time are stored under it.
const TAKE_DUE = `
  SELECT *, now() FROM schedules WHERE next_at <= now() ORDER BY next_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED`;

const IS_UNFINISHED = 'SELECT FROM runs WHERE id = $1 AND completed_at IS NULL';
const IS_SPENT = `SELECT WHERE ${isTenantsSpentSql('$1::text')}`;
const OPEN_SESSION = 'INSERT INTO sessions (id, user_id, agent, end_user) VALUES ($1, $2, $3, $4)';
const PAUSE = 'UPDATE schedules SET paused = true, next_at = NULL, skipped = $2 WHERE id = $1';
const MOVE_ON =
  'UPDATE schedules SET next_at = $2, last_run_id = coalesce($3, last_run_id), skipped = $4 WHERE id = $1';

/** Starts the runs of schedules whose time has come, by the database's clock. */
@Injectable()
export class Scheduler {
  constructor(
    private readonly database: Database,
    private readonly submitter: RunSubmitter,
    private readonly workflows: Workflows,
    private readonly config: Config,
    private readonly log: Log,
  ) {}

  async fireDue(signal: AbortSignal): Promise<void> {
    if (!(await this.database.query(ANY_DUE)).length) return;
    for (let wasDue = true; wasDue && !signal.aborted;) {
      wasDue = await this.database.transaction((connection) => this.fireNext(connection));
    }
  }

  /** Says whether any was due. */
  private async fireNext(connection: Transaction): Promise<boolean> {
    const [schedule] = await connection.query<Schedule & { now: Date }>(TAKE_DUE);
    if (!schedule) return false;
    const { runId, skipped } = await this.fire(connection, schedule);
    if (skipped === 'agent_removed' || skipped === 'session_deleted')
      this.log.warn("A schedule's agent or session is gone", { schedule_id: schedule.id });
    // An agent may come back with the next deploy. A session that its user has deleted does not.
    if (skipped === 'session_deleted') {
      await connection.query(PAUSE, [schedule.id, skipped]);
      return true;
    }
    // From now and not from the time that was due, so that times which were missed fire once together.
    const [next = null] = timesAfter(schedule, schedule.now, 1);
    await connection.query(MOVE_ON, [schedule.id, next, runId, skipped]);
    return true;
  }

  private async fire(
    connection: Transaction,
    schedule: Schedule,
  ): Promise<{ runId?: string; skipped?: Schedule['skipped'] }> {
    const { id, user_id, agent, end_user, message, workflow, input } = schedule;
    if ((await connection.query(IS_UNFINISHED, [schedule.last_run_id])).length) return { skipped: 'busy' };
    if ((await connection.query(IS_SPENT, [schedule.tenant])).length) return { skipped: 'budget_exceeded' };
    if (workflow && this.config.workflow(workflow)) {
      const terms = { requestId: `schedule-${id}`, transaction: connection };
      return { runId: (await this.workflows.submit(asOwner(user_id), { name: workflow, input }, terms)).id };
    }
    const definition = this.config.agents.get(agent ?? '');
    if (!definition || message === null) return { skipped: 'agent_removed' };
    const sessionId = schedule.session_id ?? randomUUID();
    if (!schedule.session_id) await connection.query(OPEN_SESSION, [sessionId, user_id, agent, end_user]);
    const submission = { onBusy: 'queue', message, options: {}, requestId: `schedule-${id}` } as const;
    const server = {
      kind: 'server',
      userId: user_id,
      trigger: 'schedule',
      agent: definition,
      transaction: connection,
    } as const;
    const run = await this.submitter.submit(server, sessionId, submission).catch(ignoreRefusal);
    return run ? { runId: run.id } : { skipped: 'session_deleted' };
  }
}
