import { Injectable } from '@nestjs/common';
import { type Caller, isCustomer } from '#auth';
import { Database } from '#database';
import { ENDINGS, type RunStatus, SessionReader, type Trigger } from '#runs';
import { messagesOf, type ShownMessage, showMessage } from './message.js';
import { type RunRow, SessionChanges } from './session-changes.js';
import type { Mode, Session } from './session.entity.js';

const HEARTBEAT_MS = 10_000;

/** `id` is the turn up to which every run has ended and been told of. */
export type SessionEvent =
  | { event: 'ready'; id: string; data: Record<string, never> }
  | { event: 'run'; id: string; data: { run_id: string; trigger: Trigger; status: RunStatus } }
  | { event: 'message'; id: string; data: ShownMessage }
  | { event: 'mode'; id: string; data: { mode: Mode } }
  | { event: 'heartbeat' };

/** What a listener has been told of a turn that is not settled. */
interface Told {
  status?: RunStatus;
  mark?: string;
  messages: Set<string>;
}

const SETTLED_TURN = `
  SELECT coalesce((SELECT min(turn) - 1 FROM runs WHERE session_id = $1 AND completed_at IS NULL), last_turn) AS turn
  FROM sessions WHERE id = $1`;

const hasEnded = (status: RunStatus): boolean => Object.values<string>(ENDINGS).includes(status);

/** Tells an open chat of its session's runs, messages and mode. */
@Injectable()
export class SessionEvents {
  constructor(
    private readonly changes: SessionChanges,
    private readonly reader: SessionReader,
    private readonly database: Database,
  ) {}

  /** The turn after which a new listener is told of runs: it learns of those that are under way. */
  async settledTurn(sessionId: string): Promise<number> {
    const [session] = await this.database.query<{ turn: number }>(SETTLED_TURN, [sessionId]);
    return session?.turn ?? 0;
  }

  /** All that changes after a turn. `knownMode` is unset if the client may have missed a change of it. */
  async *follow(
    caller: Caller,
    { id: sessionId, user_id: ownerId }: Session,
    from: { settledTurn: number; knownMode?: Mode },
    signal: AbortSignal,
  ): AsyncGenerator<SessionEvent> {
    let { settledTurn, knownMode } = from;
    const turns = new Map<number, Told>();
    // So that a client which is cut off before any run has an id to resume from.
    yield { event: 'ready', id: String(settledTurn), data: {} };
    for (let beatAt = Date.now() + HEARTBEAT_MS; !signal.aborted;) {
      if (Date.now() >= beatAt) {
        beatAt = Date.now() + HEARTBEAT_MS;
        yield { event: 'heartbeat' };
      }
      const state = await this.changes.next({ sessionId, ownerId, settledTurn, isCustomer: isCustomer(caller) });
      if (!state) return;
      const { mode = knownMode, runs } = state;
      if (mode && mode !== knownMode) yield { event: 'mode', id: String(settledTurn), data: { mode } };
      knownMode = mode;
      for (const run of runs) {
        const told = turns.get(run.turn) ?? { messages: new Set<string>() };
        turns.set(run.turn, told);
        const events = [...(await this.newMessages(caller, sessionId, run, told)), ...newStatuses(run, told)];
        const idBefore = String(settledTurn);
        if (run.turn === settledTurn + 1 && hasEnded(run.status)) turns.delete(++settledTurn);
        // Only the last has the new id, so that a client which is cut off among them misses none.
        for (const event of events) yield { ...event, id: event === events.at(-1) ? String(settledTurn) : idBefore };
      }
    }
  }

  private async newMessages(
    caller: Caller,
    sessionId: string,
    { turn, mark }: RunRow,
    told: Told,
  ): Promise<Untimed<'message'>[]> {
    if (told.mark === mark) return [];
    told.mark = mark;
    const [run] = await this.reader.ofSession(sessionId, turn - 1, 1);
    const messages = run && !run.replaced ? messagesOf(caller, run).filter(({ id }) => !told.messages.has(id)) : [];
    for (const { id } of messages) told.messages.add(id);
    return messages.map((message) => ({ event: 'message', data: showMessage(message) }));
  }
}

type Untimed<Name> = Omit<Extract<SessionEvent, { event: Name }>, 'id'>;

function newStatuses({ run_id, trigger, status, was_begun }: RunRow, told: Told): Untimed<'run'>[] {
  const before = told.status;
  told.status = status;
  if (before === status || trigger === 'staff') return [];
  // A quick run begins and ends between two reads.
  const missedBeginning = was_begun && status !== 'running' && (before ?? 'queued') === 'queued';
  const statuses = missedBeginning ? (['running', status] as const) : [status];
  return statuses.map((each) => ({ event: 'run', data: { run_id, trigger, status: each } }));
}
