import { Injectable } from '@nestjs/common';
import { type Caller, isCustomer } from '#auth';
import { Database, type Page, pageOf, type PageRequest } from '#database';
import { type Attachment, replyOf, RunControl, SessionReader, type SessionRun, showsMessage } from '#runs';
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

  /** Oldest first. A turn's message is at position `2 * turn`, and its reply at the next. */
  async messages(
    caller: Caller,
    session: Session,
    { limit = Infinity, cursor = 0 }: Partial<PageRequest> = {},
    beforeTurn = Infinity,
  ): Promise<Page<SaidMessage>> {
    const after = Math.min(session.last_turn, Math.max(session.cleared_turn, Math.floor(cursor / 2) - 1));
    const runs = await this.reader.withMessages(session.id, after, limit < Infinity ? limit + 2 : undefined);
    const placed = runs
      .filter(({ turn }) => turn < beforeTurn)
      .flatMap(
        ({ id: run_id, turn, trigger, user_message, options: { attachments }, ending }): [number, SaidMessage][] => {
          const reply = replyOf(ending);
          const said: [number, SaidMessage][] = [];
          if (showsMessage(caller, { trigger }))
            said.push([2 * turn, { role: 'user', content: user_message, run_id, attachments }]);
          if (reply !== undefined) said.push([2 * turn + 1, { role: 'assistant', content: reply, run_id }]);
          return said;
        },
      );
    const { items, next } = pageOf(
      placed.filter(([position]) => position > cursor),
      limit,
      ([position]) => position,
    );
    return { items: items.map(([, message]) => message), next };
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
    const items = runs.reverse().map(({ id, status, trigger, replaced, user_message, options, created_at }) => ({
      id,
      status,
      trigger,
      replaced,
      user_message: trigger === 'schedule' && isCustomer(caller) ? '' : user_message,
      attachments: options.attachments,
      created_at,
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
