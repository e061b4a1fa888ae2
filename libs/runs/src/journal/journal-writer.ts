import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { Database, isOutage } from '#database';
import { Outbox, type OutboxEntry } from '#platform';
import { isInDoubt, isParked } from '../calls.js';
import { decisionOf } from '../decisions.js';
import { RunQueue } from '../run-queue.js';
import { endingStatus, type NewStep, type RunStatus, type Step } from '../step.types.js';
import { usageOf } from '../usage/usage.sql.js';
import { appendSql } from './append.sql.js';
import { type AppendedRun, consequencesOf } from './consequences.js';

/** Steps to add to a run. Nothing happens unless `fence` and `stepCount` are still the run's. */
export interface Append {
  run: AppendedRun;
  fence: number;
  stepCount: number;
  /** There may be none, if only the status changes. */
  steps: Step[];
  status: RunStatus;
  /** Given by the worker that owns the run, whose lease the write renews. */
  activeMs?: number;
  /** How many deltas were sent since the step before these. */
  deltas?: number;
  /** With an answer: how many messages the run has read from its inbox. Nothing is written if it holds more. */
  read?: number;
}

export interface Written {
  /** How many messages the run's inbox holds. */
  joined: number;
}

interface Waiting {
  append: Append;
  outbox: OutboxEntry[];
  used: object[];
  resolve: (written: Written | undefined) => void;
  reject: (error: unknown) => void;
}

const MAX_WRITES_IN_FLIGHT = 2;
const MAX_RUNS_PER_WRITE = 100;

const STEPS_THAT_CHANGE_WAITS = ['needs_approval', 'waiting', 'signed_in', 'run_cancelled', 'run_failed'];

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
    private readonly queue: RunQueue,
    private readonly outbox: Outbox,
    private readonly config: Config,
  ) {}

  /** Resolves once the steps are committed, or to nothing if the run has moved on. */
  append(append: Append): Promise<Written | undefined> {
    return new Promise((resolve, reject) => {
      const { run, steps } = append;
      const outbox = consequencesOf(run, steps, this.config);
      this.waiting.push({ append, outbox, used: usageOf(run, steps), resolve, reject });
      // A run waits for every commit but that of a result, which gives way to the model request that follows it.
      if (this.inFlight || append.steps.at(-1)?.step_type === 'tool_result') this.schedule();
      else this.writeBatch();
    });
  }

  /** Whether an append that got no acknowledgement was committed all the same. */
  async hasLanded({ run, fence, stepCount, steps, status }: Append): Promise<boolean> {
    const sql = 'SELECT FROM runs WHERE id = $1 AND fence = $2 AND step_count = $3 AND status = $4';
    return (await this.database.query(sql, [run.id, fence, stepCount + steps.length, status])).length > 0;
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
      if (batch.size >= MAX_RUNS_PER_WRITE || batch.has(waiting.append.run.id)) return true;
      batch.set(waiting.append.run.id, waiting);
      return false;
    });
    return [...batch.values()];
  }

  private async write(batch: Waiting[]): Promise<void> {
    try {
      const ids = batch.map(({ append }) => append.run.id);
      const sql = appendSql({
        waits: batch.some(({ append }) => changesWaits(append)),
        innerRuns: batch.some(({ append }) => append.steps.some(({ starts }) => starts)),
        handoffs: batch.some(({ append }) => append.steps.some(handsOff)),
        outbox: batch.some(({ outbox }) => outbox.length),
        usage: batch.some(({ used }) => used.length),
      });
      const values = [ids, JSON.stringify(batch.map(toChange)), this.config.env.RUN_LEASE];
      const rows = await this.database.query<Written & { id: string; due: string | null }>(sql, values);
      const byRun = new Map(rows.map((row) => [row.id, row]));
      for (const waiting of batch) {
        const written = byRun.get(waiting.append.run.id);
        waiting.resolve(written);
        if (written) this.wakeWorkers(waiting, written.due);
        if (written?.joined) this.outbox.wake();
      }
    } catch (error) {
      // Those in line would only wait out the same outage, two batches at a time.
      if (isOutage(error)) for (const { reject } of [...batch, ...this.waiting.splice(0)]) reject(error);
      // One run's bad data must not fail the runs that happened to share its statement.
      else if (batch.length > 1) for (const waiting of batch) await this.write([waiting]);
      else batch[0]?.reject(error);
    }
  }

  /** `due` can be claimed because of this write: the session's next run, or this one after its last wait. */
  private wakeWorkers({ append, outbox }: Waiting, due: string | null): void {
    if (due) this.queue.wake(due);
    for (const { starts } of append.steps) if (starts) this.queue.wake(starts.id);
    if (outbox.length) this.outbox.wake();
  }
}

/** A write that is not a worker's ends a wait, or the run. */
function changesWaits({ steps, activeMs }: Append): boolean {
  return activeMs === undefined || steps.some(({ step_type }) => STEPS_THAT_CHANGE_WAITS.includes(step_type));
}

function handsOff(step: Step): boolean {
  return step.handsOff !== undefined;
}

function bearsOnDoubts(step: Step): boolean {
  if (step.step_type === 'tool_call') return step.detail?.idempotencyKey !== undefined;
  return step.step_type === 'tool_result' && isInDoubt(step.payload);
}

function toChange({
  append: { run, fence, stepCount, steps, status, activeMs, deltas, read },
  outbox,
  used,
}: Waiting): object {
  const replies = steps.flatMap((step) => (step.step_type === 'llm_call' ? step.payload : []));
  const last = steps.at(-1);
  return {
    id: run.id,
    fence,
    step_count: stepCount,
    added: steps.length,
    status,
    is_parked: isParked(status),
    tokens: replies.reduce((sum, reply) => sum + reply.tokens_used, 0),
    reasoning: replies.reduce((sum, reply) => sum + reply.reasoning_tokens, 0),
    cached: replies.reduce((sum, reply) => sum + (reply.cached_tokens ?? 0), 0),
    // An unknown price is NaN here and null in JSON, which makes the run's cost null.
    cost: replies.reduce((sum, reply) => sum + (reply.cost_usd ?? NaN), 0),
    active_ms: activeMs,
    read,
    hands_off: steps.some(handsOff),
    is_progress: steps.some(isProgress),
    has_doubts: steps.some(bearsOnDoubts),
    variant: decisionOf(steps, 'prepare')?.variant,
    ending: last && endingStatus(last.step_type) && withoutReceipts(last),
    steps: steps.map((step, index) => ({ ...step, deltas: (!index && deltas) || undefined })),
    outbox,
    used,
  };
}

/** An ending as its run's row has it. Every list reads that row, and only the step needs the receipts. */
function withoutReceipts({ step_type, payload }: Step): object {
  return { step_type, payload: { ...payload, provenance: undefined } };
}
