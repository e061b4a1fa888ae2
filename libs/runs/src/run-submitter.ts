import { createHash, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import type { Caller, Profile } from '#auth';
import { Config } from '#config';
import { limitReached, notFound, Refusal, Semaphore } from '#core';
import { Database, isUniqueViolation } from '#database';
import { type Admission, Admissions, type Server } from './admissions.js';
import type { Claim } from './journal/claims.js';
import { redactedOptions } from './redacted-options.js';
import type { Run } from './run.entity.js';
import { RunControl } from './run-control.js';
import { RunQueue } from './run-queue.js';
import type { RunOptions } from './step.types.js';
import { INSERT_RUN, JOIN_RUN, type Obstacle } from './submit.sql.js';
import { BUDGET_SPENT, secondsUntilNext } from './usage/budgets.js';

export const ON_BUSY = ['queue', 'reject', 'interrupt', 'steer'] as const;
export type OnBusy = (typeof ON_BUSY)[number];

export interface Submission {
  message: string;
  /** By default its agent's, or else `queue`. */
  onBusy?: OnBusy;
  options: RunOptions;
  requestId: string;
  idempotencyKey?: string;
  messageId?: string;
  /** That run and all later ones leave the conversation. */
  replaceFrom?: string;
  /** By default the caller's. */
  profile?: Profile;
}

/** `joinedAs` is the message's place in the inbox of a run that was under way. */
type Accepted = Pick<Run, 'id' | 'status' | 'turn'> & { joinedAs?: number | null; isTaken?: boolean };

/** With the run's claim, whose columns are null if it has none. */
type Verdict = { obstacle: Obstacle | null; given_turn: number | null } & Claim;

const FIND_BY_KEY = `
  SELECT id, status, turn, request_hash, NULL AS "joinedAs" FROM runs WHERE session_id = $1 AND idempotency_key = $2
  UNION ALL
  SELECT id, status, turn, inbox.request_hash, place FROM inbox JOIN runs ON id = run_id
  WHERE inbox.session_id = $1 AND inbox.idempotency_key = $2`;
const FIND_AGENT = 'SELECT agent FROM sessions WHERE id = $1';
const FIND_TURN = `
  SELECT turn FROM runs JOIN sessions ON sessions.id = session_id
  WHERE runs.id = $1 AND session_id = $2 AND runs.user_id = $3 AND turn > cleared_turn AND trigger <> 'staff'`;

const RETRY_AFTER_SECONDS = 5;

/** The one door by which a message becomes a run. The stored row is the promise; the job only wakes a worker. */
@Injectable()
export class RunSubmitter {
  private readonly slots = new Semaphore({ inAll: Infinity, forOneUser: 1 });

  constructor(
    private readonly database: Database,
    private readonly admissions: Admissions,
    private readonly queue: RunQueue,
    private readonly control: RunControl,
    private readonly config: Config,
  ) {}

  async submit(from: Caller | Server, sessionId: string, sent: Submission): Promise<Accepted> {
    const { userId } = from;
    const admission = this.admissions.of(from);
    if (!isUUID(sessionId, 'loose') || (admission.conversationId ?? sessionId) !== sessionId) throw notFound('session');
    const submission = from.kind === 'server' ? sent : await this.redacted(sent);
    const { replaceFrom } = submission;
    const onBusy = submission.onBusy ?? (await this.usualOnBusy(sessionId));
    const joined =
      onBusy === 'steer' && mayJoin(submission) && (await this.join(userId, sessionId, submission, admission));
    if (joined) return joined;
    const first = replaceFrom === undefined ? undefined : await this.turnOf(userId, sessionId, replaceFrom);
    const insert = (): Promise<Accepted | Refusal> =>
      this.insert(userId, sessionId, submission, { ...admission, onBusy, replacedTurn: first });
    // Under a cap they would only wait for the user's row, each holding a connection that others need.
    const outcome = await (admission.cap === null ? insert() : this.slots.take(userId, insert));
    const run = outcome instanceof Refusal ? await this.findRepeated(sessionId, submission, outcome) : outcome;
    // Also for a repeat, whose first try may have stopped between the insert and this.
    if (onBusy === 'interrupt') await this.control.cancelSession(userId, sessionId, { before: run.turn });
    else if (first) await this.control.cancelSession(userId, sessionId, { first, before: run.turn });
    if (first) await this.control.withdrawCalls(userId, sessionId);
    if (from.kind === 'server' && from.transaction) from.transaction.afterCommit(() => this.queue.wake(run.id));
    else if (!run.isTaken) this.queue.wake(run.id);
    return run;
  }

  private async redacted(sent: Submission): Promise<Submission> {
    const { redaction } = this.config;
    return {
      ...sent,
      message: await redaction.text(sent.message),
      options: await redactedOptions(sent.options, redaction),
    };
  }

  /** Most servers have no agent with one, and are spared the read. */
  private async usualOnBusy(sessionId: string): Promise<OnBusy> {
    const { agents } = this.config;
    if (![...agents.values()].some(({ onBusy }) => onBusy)) return 'queue';
    const [session] = await this.database.query<Pick<Run, 'agent'>>(FIND_AGENT, [sessionId]);
    return agents.get(session?.agent ?? '')?.onBusy ?? 'queue';
  }

  /** Gives nothing unless a run is under way that takes the message. A repeat is found as any other is. */
  private async join(
    userId: string,
    sessionId: string,
    submission: Submission,
    admission: Admission,
  ): Promise<Accepted | undefined> {
    const { message, options, messageId, idempotencyKey: key } = submission;
    const { withoutHidden = false, terms, agents } = admission;
    const profile = submission.profile ?? admission.profile;
    const kept = [message, JSON.stringify(options), messageId, key, key && hashOf(submission)];
    try {
      return (
        await this.database.query<Accepted>(JOIN_RUN, [
          userId,
          sessionId,
          withoutHidden,
          terms,
          agents,
          ...kept,
          profile && JSON.stringify(profile),
        ])
      )[0];
    } catch (error) {
      if (!isUniqueViolation(error)) throw error;
      return undefined;
    }
  }

  private async turnOf(userId: string, sessionId: string, runId: string): Promise<number> {
    const [run] = isUUID(runId, 'loose')
      ? await this.database.query<Accepted>(FIND_TURN, [runId, sessionId, userId])
      : [];
    if (!run) throw notFound('run to replace in this session');
    return run.turn;
  }

  private async insert(
    userId: string,
    sessionId: string,
    submission: Submission,
    admission: Admission & { onBusy: OnBusy; replacedTurn?: number },
  ): Promise<Accepted | Refusal> {
    const { connection, trigger, cap, terms, withoutHidden, agents, onBusy, replacedTurn } = admission;
    const { message, options, requestId, idempotencyKey: key, messageId } = submission;
    const profile = submission.profile ?? admission.profile;
    const id = randomUUID();
    // A run may begin at once, unless its transaction or the cancelling of others has yet to follow.
    const mayBegin = connection === this.database && onBusy !== 'interrupt' && !replacedTurn;
    const worker = mayBegin ? this.queue.freeWorkerFor(id) : undefined;
    const inserted = connection.query<Verdict>(INSERT_RUN, [
      ...[userId, sessionId, onBusy, message, JSON.stringify(options), requestId, key, key && hashOf(submission)],
      ...[cap, terms, withoutHidden, trigger, replacedTurn, messageId, profile && JSON.stringify(profile), agents],
      ...[admission.isPaidFor, id, worker && this.config.env.RUN_LEASE],
    ]);
    worker?.take(
      id,
      inserted.then(claimIn, () => undefined),
    );
    try {
      const [verdict] = await inserted;
      if (!verdict) throw notFound('session');
      if (verdict.obstacle) return this.explain(verdict.obstacle);
      const turn = verdict.given_turn;
      return turn ? { id, turn, status: 'queued', isTaken: Boolean(worker) } : busy();
    } catch (error) {
      if (isUniqueViolation(error)) return busy();
      throw error;
    }
  }

  /** Nothing was inserted. Gives the run that this key already made, or else throws the reason. */
  private async findRepeated(sessionId: string, submission: Submission, otherwise: Refusal): Promise<Accepted> {
    const key = submission.idempotencyKey;
    const [found] = key
      ? await this.database.query<Accepted & Pick<Run, 'request_hash'>>(FIND_BY_KEY, [sessionId, key])
      : [];
    if (!found) throw otherwise;
    requireSameRequest(found.request_hash, hashOf(submission));
    return found;
  }

  private explain(obstacle: Obstacle): Refusal {
    if (obstacle === 'agent_removed')
      return new Refusal('conflict', obstacle, "This session's agent is no longer offered.");
    if (obstacle !== 'too_many_active_runs')
      return limitReached('budget_exceeded', BUDGET_SPENT[obstacle], secondsUntilNext(obstacle));
    const cap = this.config.env.MAX_ACTIVE_RUNS_PER_USER;
    const message = `You have ${cap} runs that have not ended, which is the limit (MAX_ACTIVE_RUNS_PER_USER).`;
    return limitReached(obstacle, message, RETRY_AFTER_SECONDS);
  }
}

/** For a request whose key has been used. */
export function requireSameRequest(storedHash: string | null, hash: string): void {
  if (storedHash === hash) return;
  const message = 'This Idempotency-Key was used with another body in this session.';
  throw new Refusal('conflict', 'idempotency_conflict', message);
}

/** Only words can join a run. */
function mayJoin({
  replaceFrom,
  options: { attachments, output_schema, max_iterations, max_tokens },
}: Submission): boolean {
  return !attachments?.length && (replaceFrom ?? output_schema ?? max_iterations ?? max_tokens) === undefined;
}

function claimIn([verdict]: Verdict[]): Claim | undefined {
  return verdict?.fence ? verdict : undefined;
}

function busy(): Refusal {
  return new Refusal('conflict', 'session_busy', 'The session has a run that has not ended.');
}

function hashOf({ message, onBusy = 'queue', options, replaceFrom }: Submission): string {
  return createHash('sha256')
    .update(JSON.stringify([message, onBusy, { ...options, client_run_id: undefined }, replaceFrom]))
    .digest('base64');
}
