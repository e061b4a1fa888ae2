import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { Database, isOutage } from '#database';
import { endingStatus, type NewStep, type RunStatus, type Step } from '../step.types.js';
import { appendSql } from './append.sql.js';

/** Steps to add to a run. Nothing happens unless `fence` is still the run's and the first step is its next. */
export interface Append {
  runId: string;
  /** Only an agent's run is counted in the usage. */
  agent: string | null;
  fence: number;
  steps: Step[];
  status: RunStatus;
  /** Given by the worker that owns the run, whose lease the write renews. */
  activeMs?: number;
  /** How many deltas were sent since the step before these. */
  deltas?: number;
}

export interface Appended {
  /** A run that can be claimed because of this write: the session's next, or this one after its approval. */
  due: string | null;
}

interface Waiting {
  append: Append;
  resolve: (result: Appended | undefined) => void;
  reject: (error: unknown) => void;
}

const MAX_WRITES_IN_FLIGHT = 2;
const MAX_RUNS_PER_WRITE = 100;

const STEPS_THAT_CHANGE_WAITS = ['needs_approval', 'approval', 'run_cancelled', 'run_failed'];

/** Gives steps their places after the `count` that a run has, and their time. */
export function numberSteps(steps: NewStep[], count: number): Step[] {
  const occurred_at = new Date().toISOString();
  return steps.map((step, index) => ({ seq: count + index + 1, ...step, occurred_at }));
}

export function isProgress({ step_type }: NewStep): boolean {
  return step_type !== 'run_resumed' && step_type !== 'llm_retry';
}

/** The only way that a step is stored. Appends that arrive together share one statement and one commit. */
@Injectable()
export class JournalWriter {
  private waiting: Waiting[] = [];
  private inFlight = 0;
  private isScheduled = false;

  constructor(
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  /** Resolves once the steps are committed, or to undefined if the run has moved on and nothing was written. */
  append(append: Append): Promise<Appended | undefined> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ append, resolve, reject });
      // A run waits for every commit but that of a result, which gives way to the model request that follows it.
      if (this.inFlight || append.steps.at(-1)?.step_type === 'tool_result') this.schedule();
      else this.writeBatch();
    });
  }

  /** Whether an append that got no acknowledgement was committed all the same. */
  async hasLanded({ runId, fence, steps, status }: Append): Promise<boolean> {
    const sql = 'SELECT FROM runs WHERE id = $1 AND fence = $2 AND step_count = $3 AND status = $4';
    return (await this.database.query(sql, [runId, fence, steps.at(-1)?.seq, status])).length > 0;
  }

  private schedule(): void {
    if (this.isScheduled || !this.waiting.length || this.inFlight >= MAX_WRITES_IN_FLIGHT) return;
    this.isScheduled = true;
    setImmediate(() => {
      this.isScheduled = false;
      this.writeBatch();
    });
  }

  private writeBatch(): void {
    if (!this.waiting.length) return;
    this.inFlight += 1;
    void this.write(this.takeBatch()).finally(() => {
      this.inFlight -= 1;
      this.schedule();
    });
    this.schedule();
  }

  /** One append for each run: a statement can change a row only once. */
  private takeBatch(): Waiting[] {
    const batch = new Map<string, Waiting>();
    this.waiting = this.waiting.filter((waiting) => {
      if (batch.size >= MAX_RUNS_PER_WRITE || batch.has(waiting.append.runId)) return true;
      batch.set(waiting.append.runId, waiting);
      return false;
    });
    return [...batch.values()];
  }

  private async write(batch: Waiting[]): Promise<void> {
    try {
      const changes = batch.map(({ append }) => toChange(append));
      const values = [batch.map(({ append }) => append.runId), JSON.stringify(changes), this.config.env.RUN_LEASE];
      const sql = appendSql({
        waits: batch.some(({ append }) =>
          append.steps.some(({ step_type }) => STEPS_THAT_CHANGE_WAITS.includes(step_type)),
        ),
        usage: batch.some(({ append }) => append.agent !== null),
      });
      const rows = await this.database.query<Appended & { id: string }>(sql, values);
      const written = new Map(rows.map((row) => [row.id, row]));
      for (const { append, resolve } of batch) resolve(written.get(append.runId));
    } catch (error) {
      // Those in line would only wait out the same outage, two batches at a time.
      if (isOutage(error)) for (const { reject } of [...batch, ...this.waiting.splice(0)]) reject(error);
      // One run's bad data must not fail the runs that happened to share its statement.
      else if (batch.length > 1) for (const waiting of batch) await this.write([waiting]);
      else batch[0]?.reject(error);
    }
  }
}

function toChange({ runId, fence, steps, status, activeMs, deltas }: Append): object {
  const replies = steps.flatMap((step) => (step.step_type === 'llm_call' ? step.payload : []));
  const last = steps.at(-1) as Step;
  return {
    id: runId,
    fence,
    step_count: last.seq - steps.length,
    added: steps.length,
    status,
    tokens: replies.reduce((sum, reply) => sum + reply.tokens_used, 0),
    reasoning: replies.reduce((sum, reply) => sum + reply.reasoning_tokens, 0),
    cached: replies.reduce((sum, reply) => sum + (reply.cached_tokens ?? 0), 0),
    // An unknown price is NaN here and null in JSON, which makes the run's cost null.
    cost: replies.reduce((sum, reply) => sum + (reply.cost_usd ?? NaN), 0),
    active_ms: activeMs,
    is_progress: steps.some(isProgress),
    ending: endingStatus(last.step_type) && { step_type: last.step_type, payload: last.payload },
    steps: deltas ? [{ ...steps[0], deltas }, ...steps.slice(1)] : steps,
  };
}
