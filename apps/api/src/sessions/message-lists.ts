import { Injectable } from '@nestjs/common';
import type { Response } from 'express';
import type { Caller } from '#auth';
import type { Page } from '#database';
import { RunReader, SessionReader } from '#runs';
import { Conversation, type Session } from '#sessions';
import { linkToNext, type WholeListQuery } from '../http/paging.js';
import type { MessageDto } from './session.dto.js';

/** The messages after the position `cursor`. A turn's message is at `2 * turn`, and its reply at the next. */
interface Range extends WholeListQuery {
  beforeTurn?: number;
}

/** Reads a session's messages, of which only a few are in memory at a time. */
@Injectable()
export class MessageLists {
  constructor(
    private readonly conversation: Conversation,
    private readonly reader: RunReader,
    private readonly sessionReader: SessionReader,
  ) {}

  async *all(caller: Caller, session: Session, range: Range, signal: AbortSignal): AsyncGenerator<MessageDto, void> {
    for await (const { items } of this.read(caller, session, range, signal)) yield* items;
  }

  /** It links to the next page before it gives its first message. */
  async *page(
    response: Response,
    caller: Caller,
    session: Session,
    { cursor, limit }: WholeListQuery,
    signal: AbortSignal,
  ): AsyncGenerator<MessageDto, void> {
    // The link is a header, so the page's end must be found before any of it is sent.
    let end: number | undefined;
    if (limit) for await (const { next } of this.read(caller, session, { cursor, limit }, signal)) end = next;
    if (!limit || end === undefined) return yield* this.all(caller, session, { cursor }, signal);

    linkToNext(response, limit, end);
    // By position and not by count, so that a reply which has arrived meanwhile pushes nothing out.
    const range = { cursor, beforeTurn: Math.floor(end / 2) + 1 };
    for await (const { items, next } of this.read(caller, session, range, signal)) {
      const isPastEnd = next === undefined && end % 2 === 0 && items.at(-1)?.role === 'assistant';
      yield* isPastEnd ? items.slice(0, -1) : items;
    }
  }

  private async *read(
    caller: Caller,
    session: Session,
    range: Range,
    signal: AbortSignal,
  ): AsyncGenerator<Page<MessageDto>> {
    let { cursor = 0, limit: wanted = Infinity } = range;
    const readBatch = async (): Promise<Page<MessageDto>> => {
      const firstTurn = Math.min(session.last_turn, Math.max(session.cleared_turn + 1, Math.floor(cursor / 2)));
      const turns = await this.sessionReader.turnsInOneRead(session.id, firstTurn);
      const limit = Math.min(wanted, 2 * Math.max(1, turns));
      return this.conversation.messages(caller, session, { cursor, limit }, range.beforeTurn);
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
