import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Database } from '#database';
import { Repeater } from '#platform';
import { Log } from '#telemetry';
import { ENDINGS, type RunStatus, type Trigger } from '../step.types.js';

const POLL_MS = 500;
const HEARTBEAT_POLLS = 20;
const RUNS_PER_READ = 100;

export interface RunEvent {
  run_id: string;
  trigger: Trigger;
  status: RunStatus;
}

/** `id` is the turn up to which every run has ended and been told of. */
export type SessionEvent =
  | { event: 'ready'; id: string; data: Record<string, never> }
  | { event: 'run'; id: string; data: RunEvent }
  | { event: 'heartbeat' };

type RunRow = RunEvent & { turn: number; was_begun: boolean };

interface Listener {
  sessionId: string;
  settledTurn: number;
  isCustomer: boolean;
  /** Given null if the session is gone. */
  deliver(runs: RunRow[] | null): void;
}

const READ = `
  SELECT (
    SELECT CASE WHEN NOT (is_hidden AND is_customer) THEN (
      SELECT coalesce(json_agg(run), '[]') FROM (
        SELECT id AS run_id, trigger, status, turn, fence > 0 AS was_begun FROM runs
        WHERE session_id = sessions.id AND turn > settled_turn ORDER BY turn LIMIT ${RUNS_PER_READ}
      ) AS run
    ) END FROM sessions WHERE id = watched
  ) AS runs
  FROM unnest($1::uuid[], $2::int[], $3::bool[]) WITH ORDINALITY AS listener(watched, settled_turn, is_customer, place)
  ORDER BY place`;

const SETTLED_TURN = `
  SELECT coalesce((SELECT min(turn) - 1 FROM runs WHERE session_id = $1 AND completed_at IS NULL), last_turn) AS turn
  FROM sessions WHERE id = $1`;

const hasEnded = (status: RunStatus): boolean => Object.values<string>(ENDINGS).includes(status);

/** Tells open chats of their sessions' runs. One query serves all of them, so a run pays nothing for it. */
@Injectable()
export class SessionEvents implements OnModuleDestroy {
  /** Those that are ready for more. A slow reader is not among them, and so costs nothing. */
  private readonly ready = new Set<Listener>();
  private readonly repeater: Repeater;
  private isPolling = false;
  private isClosing = false;

  constructor(
    private readonly database: Database,
    log: Log,
  ) {
    this.repeater = new Repeater("Reading sessions' events", POLL_MS, () => this.poll(), log);
  }

  /** The turn after which a new listener is told of runs: it learns of those that are under way. */
  async settledTurn(sessionId: string): Promise<number> {
    const [session] = await this.database.query<{ turn: number }>(SETTLED_TURN, [sessionId]);
    return session?.turn ?? 0;
  }

  /** Each change of status of the runs after a turn. It ends with the session, on `signal`, and on a shutdown. */
  async *follow(
    sessionId: string,
    settledTurn: number,
    isCustomer: boolean,
    signal: AbortSignal,
  ): AsyncGenerator<SessionEvent> {
    const told = new Map<number, RunStatus>();
    // So that a client which is cut off before any run has an id to resume from.
    yield { event: 'ready', id: String(settledTurn), data: {} };
    for (let polls = 1; !signal.aborted && !this.isClosing; polls += 1) {
      if (polls % HEARTBEAT_POLLS === 0) yield { event: 'heartbeat' };
      const runs = await this.nextPoll(sessionId, settledTurn, isCustomer);
      if (!runs) return;
      for (const { turn, was_begun, ...data } of runs) {
        const before = told.get(turn);
        // A quick run begins and ends between two polls.
        const missedBeginning = was_begun && data.status !== 'running' && (before ?? 'queued') === 'queued';
        if (missedBeginning) yield { event: 'run', id: String(settledTurn), data: { ...data, status: 'running' } };
        told.set(turn, data.status);
        if (turn === settledTurn + 1 && hasEnded(data.status)) {
          settledTurn = turn;
          told.delete(turn);
        }
        if (before !== data.status) yield { event: 'run', id: String(settledTurn), data };
      }
    }
  }

  onModuleDestroy(): void {
    this.isClosing = true;
    this.repeater.stop();
    for (const listener of this.ready) listener.deliver(null);
  }

  private nextPoll(sessionId: string, settledTurn: number, isCustomer: boolean): Promise<RunRow[] | null> {
    if (this.isClosing) return Promise.resolve(null);
    if (!this.isPolling) this.repeater.start();
    this.isPolling = true;
    return new Promise((deliver) => this.ready.add({ sessionId, settledTurn, isCustomer, deliver }));
  }

  private async poll(): Promise<void> {
    const listeners = [...this.ready];
    if (!listeners.length) return;
    const values = [
      listeners.map(({ sessionId }) => sessionId),
      listeners.map(({ settledTurn }) => settledTurn),
      listeners.map(({ isCustomer }) => isCustomer),
    ];
    // In an outage there is no news, and streams whose clients have left still end.
    let rows: { runs: RunRow[] | null }[] = listeners.map(() => ({ runs: [] }));
    try {
      rows = await this.database.query(READ, values);
    } finally {
      for (const [index, listener] of listeners.entries()) {
        this.ready.delete(listener);
        listener.deliver(rows[index]?.runs ?? null);
      }
    }
  }
}
