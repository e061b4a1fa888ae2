import { Injectable } from '@nestjs/common';
import type { Caller } from '#auth';
import { Database, type Page, pageOf, type PageRequest } from '#database';
import { type Attachment, RunControl, SessionReader, type SessionRun } from '#runs';
import { lastPositionIn, type Message, messagesOf, startingTextOf, turnAt } from './message.js';
import { RecentTurns } from './recent-turns.js';
import type { Session } from './session.entity.js';

export type ListedRun = Pick<SessionRun, 'id' | 'status' | 'trigger' | 'replaced' | 'user_message' | 'created_at'> & {
  attachments?: Attachment[];
  author_name?: string | null;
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

  /** Oldest first. The cursor is a message's position, and none is given after `through`. */
  async messages(
    caller: Caller,
    session: Session,
    { limit, cursor = 0 }: PageRequest,
    through = Infinity,
  ): Promise<Page<Message>> {
    const after = Math.min(session.last_turn, Math.max(session.cleared_turn, turnAt(cursor) - 1));
    const runs = await this.reader.withMessages(session.id, after, limit + 2);
    const messages = runs
      .flatMap((run) => messagesOf(caller, run))
      .filter(({ position }) => position > cursor && position <= through);
    const page = pageOf(messages, limit, ({ position }) => position);
    // Turns that show this caller nothing may have used up the read.
    const readTo = runs.length > limit + 1 ? lastPositionIn(runs.at(-1)!.turn) : through;
    return page.next === undefined && readTo < through ? { ...page, next: readTo } : page;
  }

  /** The runs after a turn, newest first. Turns have no gaps, so a page is a range of them. */
  async runs(
    caller: Caller,
    session: Session,
    { limit, cursor = Infinity }: PageRequest,
    { afterTurn = session.cleared_turn, withStaff = false } = {},
  ): Promise<Page<ListedRun>> {
    const last = Math.min(session.last_turn, cursor - 1);
    const after = Math.max(afterTurn, last - limit);
    const runs = last > after ? await this.reader.ofSession(session.id, after, last - after) : [];
    const listed = runs.filter(({ trigger }) => withStaff || trigger !== 'staff');
    const items = listed.reverse().map((run) => ({
      id: run.id,
      status: run.status,
      trigger: run.trigger,
      replaced: run.replaced,
      user_message: startingTextOf(caller, run),
      attachments: run.options.attachments,
      author_name: run.options.author?.name,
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
