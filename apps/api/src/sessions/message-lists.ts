import { Injectable } from '@nestjs/common';
import type { Response } from 'express';
import type { Caller } from '#auth';
import type { Page } from '#database';
import { RunReader, SessionReader } from '#runs';
import { Conversation, type Message, type Session, type ShownMessage, showMessage, turnAt } from '#sessions';
import { linkToNext, type WholeListQuery } from '../http/paging.js';

/** The messages after the position `cursor`, and up to `through`. */
interface Range extends WholeListQuery {
  through?: number;
}

/** Reads a session's messages, of which only a few are in memory at a time. */
@Injectable()
export class MessageLists {
  constructor(
    private readonly conversation: Conversation,
    private readonly reader: RunReader,
    private readonly sessionReader: SessionReader,
  ) {}

  async *all(caller: Caller, session: Session, range: Range, signal: AbortSignal): AsyncGenerator<ShownMessage, void> {
    for await (const { items } of this.read(caller, session, range, signal)) yield* items.map(showMessage);
  }

  /** It links to the next page before it gives its first message. */
  async *page(
    response: Response,
    caller: Caller,
    session: Session,
    { cursor, limit }: WholeListQuery,
    signal: AbortSignal,
  ): AsyncGenerator<ShownMessage, void> {
    // The link is a header, so the page's end must be found before any of it is sent.
    let through: number | undefined;
    if (limit) for await (const { next } of this.read(caller, session, { cursor, limit }, signal)) through = next;
    if (limit && through !== undefined) linkToNext(response, limit, through);
    // By position and not by count, so that a reply which has arrived meanwhile pushes nothing out.
    yield* this.all(caller, session, { cursor, through }, signal);
  }

  private async *read(
    caller: Caller,
    session: Session,
    range: Range,
    signal: AbortSignal,
  ): AsyncGenerator<Page<Message>> {
    let { cursor = 0, limit: wanted = Infinity } = range;
    const readBatch = async (): Promise<Page<Message>> => {
      const firstTurn = Math.min(session.last_turn, Math.max(session.cleared_turn + 1, turnAt(cursor)));
      const turns = await this.sessionReader.turnsInOneRead(session.id, firstTurn);
      const limit = Math.min(wanted, 2 * Math.max(1, turns));
      return this.conversation.messages(caller, session, { cursor, limit }, range.through);
    };
    while (wanted > 0) {
      const batch = await this.reader.inTurn(session.user_id, readBatch, signal);
      yield batch;
      if (batch.next === undefined) return;
      cursor = batch.next;
      wanted -= batch.items.length;
    }
  }
}
