import { createHash } from 'node:crypto';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { type Caller, isCustomer, type Profile } from '#auth';
import { type AgentDefinition, Config } from '#config';
import { limitReached, notFound, Refusal, Semaphore } from '#core';
import { Database, isUniqueViolation, type Queryable } from '#database';
import type { Run } from './run.entity.js';
import { RunControl } from './run-control.js';
import { RunQueue } from './run-queue.js';
import type { Spec } from './spec.js';
import type { RunOptions, Trigger } from './step.types.js';
import { INSERT_RUN, type Obstacle } from './submit.sql.js';
import { type Budget, BUDGET_SPENT, budgetOf } from './usage/budgets.js';

export const ON_BUSY = ['queue', 'reject', 'interrupt'] as const;
export type OnBusy = (typeof ON_BUSY)[number];

export interface Submission {
  message: string;
  onBusy: OnBusy;
  options: RunOptions;
  requestId: string;
  idempotencyKey?: string;
  messageId?: string;
  /** That run and all later ones leave the conversation. */
  replaceFrom?: string;
  /** By default the caller's. */
  profile?: Profile;
}

type Accepted = Pick<Run, 'id' | 'status' | 'turn'>;

type Verdict = { obstacle: Obstacle | null; run: Accepted | null };

/** What the session must allow, and how its run is counted. */
interface Admission {
  trigger: Trigger;
  cap: number | null;
  /** From `termsOf`. */
  terms: string;
  /** Whether a session that its customer has deleted is closed to it. */
  isCustomer: boolean;
  /** The turn of `replaceFrom`. */
  replacedTurn?: number;
}

const FIND_BY_KEY = 'SELECT id, status, turn, request_hash FROM runs WHERE session_id = $1 AND idempotency_key = $2';
const FIND_TURN = `
  SELECT turn FROM runs JOIN sessions ON sessions.id = session_id
  WHERE runs.id = $1 AND session_id = $2 AND runs.user_id = $3 AND turn > cleared_turn`;
const STORE_SPEC = 'INSERT INTO specs (id, body) VALUES ($1, $2) ON CONFLICT DO NOTHING';

const RETRY_AFTER_SECONDS = 5;
const DAY_SECONDS = 24 * 60 * 60;

/** Accepts runs. The stored row is the promise; the job only wakes a worker. */
@Injectable()
export class RunSubmitter implements OnModuleInit {
  private readonly slots = new Semaphore({ inAll: Infinity, forOneUser: 1 });
  private readonly terms: Record<'ofAllAgents' | 'ofPublicAgents', string>;

  constructor(
    private readonly database: Database,
    private readonly queue: RunQueue,
    private readonly control: RunControl,
    private readonly config: Config,
  ) {
    const agents = [...config.agents.values()];
    this.terms = {
      ofAllAgents: termsOf(agents),
      ofPublicAgents: termsOf(agents.filter((agent) => agent.public)),
    };
  }

  /** A run is pinned to its agent's version, which any worker must then be able to read, whatever its own config. */
  async onModuleInit(): Promise<void> {
    for (const agent of this.config.agents.values()) {
      await this.database.query(STORE_SPEC, [
        agent.version,
        JSON.stringify({ ...(agent satisfies Spec), zodOutput: undefined }),
      ]);
    }
  }

  async submit(caller: Caller, sessionId: string, submission: Submission): Promise<Accepted> {
    if (!isUUID(sessionId, 'loose') || (caller.sessionId ?? sessionId) !== sessionId) throw notFound('session');
    const { replaceFrom, onBusy } = submission;
    const first = replaceFrom === undefined ? undefined : await this.turnOf(caller, sessionId, replaceFrom);
    const insert = (): Promise<Accepted | Refusal> => this.insert(caller, sessionId, submission, first);
    // Under a cap they would only wait for the user's row, each holding a connection that others need.
    const outcome = await (this.config.env.RATE_LIMIT_ENABLED ? this.slots.take(caller.userId, insert) : insert());
    const run = outcome instanceof Refusal ? await this.findRepeated(sessionId, submission, outcome) : outcome;
    // Also for a repeat, whose first try may have stopped between the insert and this.
    if (onBusy === 'interrupt') await this.control.cancelSession(caller.userId, sessionId, { before: run.turn });
    else if (first) await this.control.cancelSession(caller.userId, sessionId, { first, before: run.turn });
    if (first) await this.control.withdrawCalls(caller.userId, sessionId);
    this.queue.wake(run.id);
    return run;
  }

  /**
   * A run that the server starts, inside the caller's transaction. No cap or budget holds it back. Gives nothing if the
   * session is gone. Wake the run after the commit.
   */
  async insertForServer(
    connection: Queryable,
    userId: string,
    sessionId: string,
    agent: Pick<AgentDefinition, 'name' | 'version'>,
    { trigger, ...submission }: Omit<Submission, 'onBusy'> & { trigger: Trigger },
  ): Promise<Accepted | undefined> {
    const terms = termsOf([{ name: agent.name, version: agent.version }]);
    const admission = { trigger, cap: null, terms, isCustomer: true };
    const outcome = await insertRun(connection, userId, sessionId, { ...submission, onBusy: 'queue' }, admission);
    return outcome?.run ?? undefined;
  }

  private async turnOf({ userId }: Caller, sessionId: string, runId: string): Promise<number> {
    const [run] = isUUID(runId, 'loose')
      ? await this.database.query<Accepted>(FIND_TURN, [runId, sessionId, userId])
      : [];
    if (!run) throw notFound('run to replace in this session');
    return run.turn;
  }

  private async insert(
    caller: Caller,
    sessionId: string,
    submission: Submission,
    replacedTurn?: number,
  ): Promise<Accepted | Refusal> {
    const { RATE_LIMIT_ENABLED, MAX_ACTIVE_RUNS_PER_USER } = this.config.env;
    const admission: Admission = {
      trigger: 'message',
      cap: RATE_LIMIT_ENABLED ? MAX_ACTIVE_RUNS_PER_USER : null,
      terms: caller.kind === 'end_user' ? this.terms.ofPublicAgents : this.terms.ofAllAgents,
      isCustomer: isCustomer(caller),
      replacedTurn,
    };
    try {
      const pinned = { profile: caller.profile, ...submission };
      const outcome = await insertRun(this.database, caller.userId, sessionId, pinned, admission);
      if (!outcome) throw notFound('session');
      return outcome.obstacle ? this.explain(outcome.obstacle) : (outcome.run ?? busy());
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
    if (found.request_hash === hashOf(submission)) return found;
    const message = 'This Idempotency-Key was used with another body in this session.';
    throw new Refusal('conflict', 'idempotency_conflict', message);
  }

  private explain(obstacle: Obstacle): Refusal {
    if (obstacle === 'agent_removed')
      return new Refusal('conflict', obstacle, "This session's agent is no longer offered.");
    if (obstacle === 'budget_exceeded') {
      const untilMidnight = Math.ceil(DAY_SECONDS - ((Date.now() / 1000) % DAY_SECONDS));
      return limitReached(obstacle, BUDGET_SPENT, untilMidnight);
    }
    const cap = this.config.env.MAX_ACTIVE_RUNS_PER_USER;
    const message = `You have ${cap} runs that have not ended, which is the limit (MAX_ACTIVE_RUNS_PER_USER).`;
    return limitReached(obstacle, message, RETRY_AFTER_SECONDS);
  }
}

async function insertRun(
  connection: Queryable,
  userId: string,
  sessionId: string,
  submission: Submission,
  { trigger, cap, terms, isCustomer, replacedTurn }: Admission,
): Promise<Verdict | undefined> {
  const { message, onBusy, options, requestId, idempotencyKey: key } = submission;
  const run = [message, JSON.stringify(options), requestId, key, key && hashOf(submission)];
  const values = [
    userId,
    sessionId,
    onBusy,
    ...run,
    cap,
    terms,
    isCustomer,
    trigger,
    replacedTurn,
    submission.messageId,
    submission.profile && JSON.stringify(submission.profile),
  ];
  return (await connection.query<Verdict>(INSERT_RUN, values))[0];
}

/** What `INSERT_RUN` needs to know of each agent. */
function termsOf(agents: (Pick<AgentDefinition, 'name' | 'version'> & Budget)[]): string {
  const terms = agents.map((agent) => [agent.name, { version: agent.version, budget: budgetOf(agent) }]);
  return JSON.stringify(Object.fromEntries(terms));
}

function busy(): Refusal {
  return new Refusal('conflict', 'session_busy', 'The session has a run that has not ended.');
}

function hashOf({ message, onBusy, options, replaceFrom }: Submission): string {
  return createHash('sha256')
    .update(JSON.stringify([message, onBusy, options, replaceFrom]))
    .digest('base64');
}
