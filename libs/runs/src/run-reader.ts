import { Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { type Caller, mayReach, type Purpose } from '#auth';
import { notFound, Semaphore } from '#core';
import { Database, readerById } from '#database';
import type { Position } from './live/frame.js';
import { IS_REPLACED } from './replacement.js';
import type { Run } from './run.entity.js';
import type { Step } from './step.types.js';

const STATE_FIELDS = [
  'id',
  'user_id',
  'tenant',
  'session_id',
  'agent',
  'trigger',
  'parent_run_id',
  'root_session_id',
  'root_agent',
  'variant',
  'joined',
  'spec_id',
  'status',
  'is_parked',
  'fence',
  'step_count',
  'tokens_used',
  'reasoning_tokens',
  'cached_tokens',
  'cost_usd',
  'feedback',
  'staff_feedback',
  'is_rated_by_customer',
  'ending',
  'created_at',
  'completed_at',
] as const;

export type RunState = Pick<Run, (typeof STATE_FIELDS)[number]> & {
  end_user: string | null;
  is_hidden: boolean;
  is_internal: boolean;
  replaced: boolean;
};

const ofConversation = (flag: string): string =>
  `agent IS NOT NULL AND (SELECT ${flag} FROM sessions WHERE id = coalesce(runs.root_session_id, session_id)) AS ${flag}`;

/** Selects a `RunState` from `runs`. Only an agent's run needs the other tables. */
export const STATE_COLUMNS = `${STATE_FIELDS.join()}, ${IS_REPLACED} AS replaced,
  CASE WHEN agent IS NOT NULL THEN (SELECT external_id FROM users WHERE id = user_id) END AS end_user,
  ${ofConversation('is_hidden')}, ${ofConversation('is_internal')}`;

/** Whether any call of the row `runs` acted, or may have. */
export const HAS_ACTED = `EXISTS (
  SELECT FROM steps WHERE run_id = runs.id AND step_type = 'tool_result' AND payload->>'outcome' <> 'none'
)`;

type StepRow = Pick<Step, 'seq' | 'step_type' | 'payload'> & { occurred_at: Date };

const stepOf = (row: StepRow): Step => ({ ...row, occurred_at: row.occurred_at.toISOString() }) as Step;

type OpenApproval = Record<'run_id' | 'call_id' | 'name', string>;

export interface StepsRead {
  steps: Step[];
  hasMore: boolean;
  /** The last delta before each step that is so new that the delta may not have been kept yet. */
  recentDeltas: Position[];
}

const OPEN_APPROVAL = `
  WITH RECURSIVE children AS (
    SELECT id, parent_run_id FROM runs WHERE root_session_id = $2 AND trigger = 'agent' AND completed_at IS NULL
  ), below AS (
    SELECT $1::uuid AS id
    UNION ALL
    SELECT children.id FROM below JOIN children ON parent_run_id = below.id
  )
  SELECT run_id, call_id, payload->>'name' AS name FROM below JOIN waits ON run_id = below.id JOIN steps USING (run_id, seq)
  WHERE kind = 'approval' AND outcome_seq IS NULL ORDER BY position LIMIT 1`;

const STEPS_PER_READ = 500;
export const BYTES_PER_READ = 64_000;
const READS_AT_ONCE_FOR_ONE_USER = 3;

/** Reads a run's state and its steps. */
@Injectable()
export class RunReader {
  private readonly clientReads = new Semaphore({ inAll: Infinity, forOneUser: READS_AT_ONCE_FOR_ONE_USER });

  /** By the list of further columns. */
  private readonly stateReaders = new Map<string, (id: string) => Promise<RunState | undefined>>();

  constructor(private readonly database: Database) {}

  /** For the server's own work. `more` names further columns to read. */
  async get<More extends keyof Run = never>(id: string, ...more: More[]): Promise<RunState & Pick<Run, More>> {
    if (!isUUID(id, 'loose')) throw notFound('run');
    const columns = [STATE_COLUMNS, ...more].join();
    const read =
      this.stateReaders.get(more.join()) ?? readerById<RunState>(this.database, `SELECT ${columns} FROM runs`);
    this.stateReaders.set(more.join(), read);
    const run = await read(id);
    if (!run) throw notFound('run');
    return run as RunState & Pick<Run, More>;
  }

  /** A run that the caller may read. */
  find<More extends keyof Run = never>(
    caller: Caller,
    id: string,
    ...more: More[]
  ): Promise<RunState & Pick<Run, More>> {
    return this.findFor(caller, id, 'oversee', ...more);
  }

  async findFor<More extends keyof Run = never>(
    caller: Caller,
    id: string,
    purpose: Purpose,
    ...more: More[]
  ): Promise<RunState & Pick<Run, More>> {
    const run = await this.get(id, ...more);
    if (!mayReach(caller, run, purpose)) throw notFound('run');
    return run;
  }

  /** For reads that a client can ask for in any number, so that one user's can't take every connection. */
  inTurn<T>(userId: string, read: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.clientReads.take(userId, read, signal);
  }

  /** The steps after `seq` up to `lastSeq` as clients see them. A batch is read only when it is asked for. */
  async *stepBatches(run: RunState, seq: number, lastSeq: number, signal: AbortSignal): AsyncGenerator<Step[]> {
    while (seq < lastSeq) {
      const { steps } = await this.inTurn(run.user_id, () => this.readSteps(run.id, seq), signal);
      if (!steps.length) throw notFound('run');
      yield steps.slice(0, lastSeq - seq);
      seq += steps.length;
    }
  }

  /** Steps after `seq` as clients see them, some 64 kB at a time, and whether there are more. */
  async readSteps(runId: string, seq: number): Promise<StepsRead> {
    const rows = await this.database.query<StepRow & { last_seq: number; deltas: number | null }>(
      `SELECT seq, step_type, payload, occurred_at, last_seq,
         CASE WHEN occurred_at > now() - interval '5 seconds' THEN deltas END AS deltas
       FROM (
         SELECT *, sum(size) OVER (ORDER BY seq) - size AS bytes_before, max(seq) OVER () AS last_seq
         FROM steps WHERE run_id = $1 AND seq > $2 AND seq <= $2 + ${STEPS_PER_READ + 1}
       ) AS ahead
       WHERE bytes_before < ${BYTES_PER_READ} ORDER BY seq LIMIT ${STEPS_PER_READ}`,
      [runId, seq],
    );
    const last = rows.at(-1);
    return {
      steps: rows.map(({ seq, step_type, payload, occurred_at }) => stepOf({ seq, step_type, payload, occurred_at })),
      hasMore: last !== undefined && last.seq < last.last_seq,
      recentDeltas: rows.flatMap(({ seq, deltas }) => (deltas ? { seq: seq - 1, n: deltas } : [])),
    };
  }

  /** Up to `limit` steps after `seq`, as clients see them. */
  async listSteps(runId: string, seq = 0, limit = Infinity): Promise<Step[]> {
    const steps: Step[] = [];
    for (let hasMore = true; hasMore && steps.length < limit;) {
      const read = await this.readSteps(runId, seq + steps.length);
      steps.push(...read.steps);
      hasMore = read.hasMore;
    }
    return steps.slice(0, limit);
  }

  /** The first `count` steps, with the detail that the model needs. */
  async journal(runId: string, count: number): Promise<Step[]> {
    const rows = await this.database.query<StepRow>(
      'SELECT seq, step_type, payload, detail, occurred_at FROM steps WHERE run_id = $1 AND seq <= $2 ORDER BY seq',
      [runId, count],
    );
    return rows.map(stepOf);
  }

  /** An approval that holds up a conversation's run: its own, or a child's. */
  async openApproval({ id, session_id }: RunState): Promise<OpenApproval | undefined> {
    return (await this.database.query<OpenApproval>(OPEN_APPROVAL, [id, session_id]))[0];
  }

  /** How many steps each of these runs has. A run that was deleted is left out. */
  async stepCounts(ids: string[]): Promise<Map<string, number>> {
    const rows = await this.database.query<Pick<Run, 'id' | 'step_count'>>(
      'SELECT id, step_count FROM runs WHERE id = ANY($1)',
      [ids],
    );
    return new Map(rows.map(({ id, step_count }) => [id, step_count]));
  }
}
