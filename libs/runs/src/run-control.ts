import { Injectable } from '@nestjs/common';
import { asOwner, type Caller, isCustomer } from '#auth';
import { Database } from '#database';
import { notFound, Refusal } from '#errors';
import { type EndedRun, RunEndings } from '#telemetry';
import { mayDecide } from './approvals.js';
import { JournalWriter, numberSteps } from './journal/journal-writer.js';
import { DeltaLog, KEEP_UNFINISHED_SECONDS } from './live/delta-log.js';
import { LiveFeed } from './live/live-feed.js';
import { closeOpenCalls } from './open-calls.js';
import type { Feedback } from './run.entity.js';
import { RunQueue } from './run-queue.js';
import { RunReader } from './run-reader.js';
import type { NewStep, RunStatus, Step, StepPayloads } from './step.types.js';

interface Amendment {
  steps: NewStep[];
  status: RunStatus;
}

/** What a client may do to a run. These are journal writes like a worker's, so they need no worker alive. */
@Injectable()
export class RunControl {
  constructor(
    private readonly reader: RunReader,
    private readonly writer: JournalWriter,
    private readonly feed: LiveFeed,
    private readonly deltas: DeltaLog,
    private readonly database: Database,
    private readonly queue: RunQueue,
    private readonly endings: RunEndings,
  ) {}

  async cancel(caller: Caller, runId: string): Promise<void> {
    const run = await this.amend(caller, runId, (steps) => ({
      steps: [...closeOpenCalls(steps, 'cancelled'), { step_type: 'run_cancelled', payload: {} }],
      status: 'cancelled',
    }));
    this.queue.signalCancel(run.id);
    this.endings.note(run, 'cancelled');
  }

  /** Cancels a session's unfinished runs, or only those before a turn. */
  async cancelSession(userId: string, sessionId: string, beforeTurn?: number): Promise<void> {
    // Newest first, so that ending one never lets the next start.
    for (const id of (await this.reader.unfinished(sessionId, beforeTurn)).reverse()) {
      await this.cancel(asOwner(userId), id).catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
      });
    }
  }

  /** Stores a decision. The run goes on once every call that it parked for has one. */
  async decide(caller: Caller, runId: string, decision: Omit<StepPayloads['approval'], 'decided_by'>): Promise<void> {
    await this.amend(caller, runId, (steps) => {
      const asks = steps.flatMap((step) => (step.step_type === 'needs_approval' ? step.payload : []));
      const decided = new Set(steps.flatMap((step) => (step.step_type === 'approval' ? step.payload.call_id : [])));
      const ask = asks.find(({ call_id }) => call_id === decision.call_id);
      if (!ask) throw notFound('call that needs approval');
      if (!mayDecide(caller, ask)) throw new Refusal('forbidden', 'not_approver', 'Only staff may decide this call.');
      if (decided.has(ask.call_id)) throw new Refusal('conflict', 'already_decided', 'This call is already decided.');
      const isLast = asks.every((other) => other === ask || decided.has(other.call_id));
      return {
        steps: [{ step_type: 'approval', payload: { ...decision, decided_by: caller.userId } }],
        status: isLast ? 'running' : 'needs_approval',
      };
    });
  }

  /** A run has one rating: the latest. */
  async rate(caller: Caller, runId: string, feedback: Feedback): Promise<void> {
    const { id } = await this.reader.find(caller, runId);
    const values = [id, JSON.stringify(feedback), isCustomer(caller)];
    await this.database.query('UPDATE runs SET feedback = $2, is_rated_by_customer = $3 WHERE id = $1', values);
  }

  /** Removes the streamed text of a session's runs, which would otherwise outlive their rows. */
  async discardDeltas(sessionId: string): Promise<void> {
    await this.deltas.discard(await this.reader.recent(sessionId, KEEP_UNFINISHED_SECONDS));
  }

  /** Appends what `plan` makes of the journal, and plans again if a worker got there first. It holds no lock. */
  private async amend(caller: Caller, runId: string, plan: (steps: Step[]) => Amendment): Promise<EndedRun> {
    const known: Step[] = [];
    for (;;) {
      const run = await this.reader.find(caller, runId, 'request_id', 'user_message');
      if (run.completed_at) throw new Refusal('conflict', 'run_ended', `The run has already ended as ${run.status}.`);
      if (known.length < run.step_count) known.push(...(await this.reader.listSteps(run.id, known.length)));
      const planned = plan(known);
      const steps = numberSteps(planned.steps, known.length);
      const written = await this.writer.append({
        runId: run.id,
        agent: run.agent,
        fence: run.fence,
        steps,
        status: planned.status,
      });
      if (!written) continue;
      this.feed.announceSteps(run.id, steps);
      if (written.due) this.queue.wake(written.due);
      return run;
    }
  }
}
