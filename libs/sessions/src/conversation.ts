import { Injectable } from '@nestjs/common';
import type { Caller } from '#auth';
import { Database, type Page, pageOf, type PageRequest } from '#database';
import { type Attachment, RunControl, SessionReader, type SessionRun } from '#runs';
import { type Message, messagesOf, startingTextOf } from './message.js';
import { RecentTurns } from './recent-turns.js';
import type { Session } from './session.entity.js';

export interface SaidMessage {
  role: 'user' | 'assistant';
  content: string;
  run_id: string;
  attachments?: Attachment[];
}

export type ListedRun = Pick<SessionRun, 'id' | 'status' | 'trigger' | 'replaced' | 'user_message' | 'created_at'> & {
  attachments?: Attachment[];
};

/** What user and agent said in a session, read from its runs. */
@Injectable()
export class Conversation {
  constructor(
    private readonly database: Database,
    private readonly reader: SessionReader,
    private readonly control: RunControl,
    private readonly recentTurns: RecentTurns,
  ) {}

  /** Oldest first. The cursor is a message's position. */
  async messages(
    caller: Caller,
    session: Session,
    { limit = Infinity, cursor = 0 }: Partial<PageRequest> = {},
    beforeTurn = Infinity,
  ): Promise<Page<SaidMessage>> {
    const after = Math.min(session.last_turn, Math.max(session.cleared_turn, Math.floor(cursor / 2) - 1));
    const runs = await this.reader.withMessages(session.id, after, limit < Infinity ? limit + 2 : undefined);
    const messages = runs
      .filter(({ turn }) => turn < beforeTurn)
      .flatMap((run) => messagesOf(caller, run).map((message) => ({ ...message, run_id: run.id })))
      .filter(({ position }) => position > cursor);
    const { items, next } = pageOf(messages, limit, ({ position }) => position);
    return { items: items.map(asSaid), next };
  }

  /** The runs after a turn, newest first. Turns have no gaps, so a page is a range of them. */
  async runs(
    caller: Caller,
    session: Session,
    { limit, cursor = Infinity }: PageRequest,
    afterTurn = session.cleared_turn,
  ): Promise<Page<ListedRun>> {
    const last = Math.min(session.last_turn, cursor - 1);
    const after = Math.max(afterTurn, last - limit);
    const runs = last > after ? await this.reader.ofSession(session.id, after, last - after) : [];
    const items = runs.reverse().map((run) => ({
      id: run.id,
      status: run.status,
      trigger: run.trigger,
      replaced: run.replaced,
      user_message: startingTextOf(caller, run),
      attachments: run.options.attachments,
      created_at: run.created_at,
    }));
    return { items, next: after > afterTurn ? after + 1 : undefined };
  }

  /** Hides every turn so far from the list and from the model, and cancels those that have not ended. Their steps stay. */
  async clear({ id, user_id, last_turn }: Session): Promise<void> {
    await this.control.cancelSession(user_id, id, { before: last_turn + 1 });
    await this.database.query(
      `UPDATE sessions SET cleared_turn = $3, summary_turn = $3, summary = NULL
       WHERE id = $1 AND user_id = $2 AND cleared_turn <= $3`,
      [id, user_id, last_turn],
    );
    // After that, so that no run tells the model of a call that it no longer knows.
    await this.control.cancelAll(user_id, await this.reader.unfinishedInner(id));
    await this.recentTurns.forget(id);
  }
}

function asSaid({ author, text, run_id, attachments }: Message & { run_id: string }): SaidMessage {
  return { role: author === 'agent' ? 'assistant' : 'user', content: text, run_id, attachments };
}
