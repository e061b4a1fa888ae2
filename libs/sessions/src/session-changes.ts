import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Database } from '#database';
import { Channels, Repeater } from '#platform';
import type { RunStatus, Trigger } from '#runs';
import { Log } from '#telemetry';
import type { Mode } from './session.entity.js';

const CHANNEL = 'sessions';
const POLL_MS = 500;
const RUNS_PER_READ = 100;

export interface RunRow {
  run_id: string;
  trigger: Trigger;
  status: RunStatus;
  turn: number;
  was_begun: boolean;
  /** It changes whenever the run's messages may have. */
  mark: string;
}

/** With no `mode` it could not be read. */
export interface SessionState {
  mode?: Mode;
  runs: RunRow[];
}

export interface Watched {
  sessionId: string;
  /** A visitor's stream ends when their session becomes an end user's. */
  ownerId: string;
  /** Only the runs after it are read. */
  settledTurn: number;
  isCustomer: boolean;
}

/** Given null if the session is gone. */
type Listener = Watched & { deliver(state: SessionState | null): void };

const READ = `
  SELECT (
    SELECT CASE WHEN NOT (is_hidden AND is_customer) THEN json_build_object('mode', mode, 'runs', (
      SELECT coalesce(json_agg(run), '[]') FROM (
        SELECT id AS run_id, trigger, status, turn, fence > 0 AS was_begun,
          concat_ws(' ', joined, completed_at, CASE WHEN joined > 0 THEN step_count END) AS mark
        FROM runs WHERE session_id = sessions.id AND turn > settled_turn ORDER BY turn LIMIT ${RUNS_PER_READ}
      ) AS run
    )) END FROM sessions WHERE id = watched AND user_id = owner
  ) AS state
  FROM unnest($1::uuid[], $2::int[], $3::bool[], $4::uuid[]) WITH ORDINALITY AS listener(watched, settled_turn, is_customer, owner, place)
  ORDER BY place`;

/** Reads the sessions that have open chats. One query serves all of them, so a run pays nothing for it. */
@Injectable()
export class SessionChanges implements OnModuleDestroy {
  /** Those that are ready for more. A slow reader is not among them, and so costs nothing. */
  private readonly ready = new Set<Listener>();
  private readonly repeater: Repeater;
  private listening?: Promise<void>;
  private isClosing = false;

  constructor(
    private readonly database: Database,
    private readonly channels: Channels,
    log: Log,
  ) {
    this.repeater = new Repeater("Reading sessions' events", POLL_MS, () => this.read([...this.ready]), log);
  }

  /** Has a session read now, in every process. If that is lost, the next poll finds the change. */
  announce(sessionId: string): void {
    this.channels.publish(CHANNEL, sessionId);
  }

  /** The session as the next read finds it. Null if it is gone, or this process is closing. */
  next(watched: Watched): Promise<SessionState | null> {
    if (this.isClosing) return Promise.resolve(null);
    this.listening ??= this.listen();
    return new Promise((deliver) => this.ready.add({ ...watched, deliver }));
  }

  onModuleDestroy(): void {
    this.isClosing = true;
    this.repeater.stop();
    for (const listener of this.ready) listener.deliver(null);
  }

  private listen(): Promise<void> {
    this.repeater.start();
    return this.channels.subscribe(CHANNEL, (changed) => {
      // The poll reports an outage.
      this.read([...this.ready].filter(({ sessionId }) => sessionId === changed)).catch(() => undefined);
    });
  }

  private async read(listeners: Listener[]): Promise<void> {
    if (!listeners.length) return;
    const values = [
      listeners.map(({ sessionId }) => sessionId),
      listeners.map(({ settledTurn }) => settledTurn),
      listeners.map(({ isCustomer }) => isCustomer),
      listeners.map(({ ownerId }) => ownerId),
    ];
    // In an outage there is no news, and streams whose clients have left still end.
    let rows: { state: SessionState | null }[] = listeners.map(() => ({ state: { runs: [] } }));
    try {
      rows = await this.database.query(READ, values);
    } finally {
      for (const [index, listener] of listeners.entries()) {
        this.ready.delete(listener);
        listener.deliver(rows[index]?.state ?? null);
      }
    }
  }
}
