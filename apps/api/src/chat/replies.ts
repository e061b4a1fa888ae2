import { Injectable } from '@nestjs/common';
import type { Response } from 'express';
import type { Caller } from '#auth';
import { type ReplyEvent, RunReader, type RunState, RunSubmitter, RunViews, type WholeReply } from '#runs';
import { requestIdOf } from '../http/request-tracking.js';

export interface PendingReply extends RunState {
  turn: number;
  follow: (signal: AbortSignal) => AsyncIterable<ReplyEvent>;
}

/** A message and its reply in one request, for the APIs that know nothing of steps. */
@Injectable()
export class Replies {
  constructor(
    private readonly submitter: RunSubmitter,
    private readonly reader: RunReader,
    private readonly views: RunViews,
  ) {}

  async submit(caller: Caller, sessionId: string, message: string, response: Response): Promise<PendingReply> {
    const requestId = requestIdOf(response);
    const { id, turn } = await this.submitter.submit(caller, sessionId, {
      message,
      onBusy: 'queue',
      options: {},
      requestId,
    });
    const run = await this.reader.find(caller, id);
    return { ...run, turn, follow: (signal) => this.views.reply(caller, run, signal) };
  }

  /** Waits for the agent's answer or question. Nothing has been sent, so voided text doesn't matter. */
  async whole(run: PendingReply, response: Response): Promise<WholeReply> {
    const closed = new AbortController();
    response.once('close', () => closed.abort());
    for await (const event of run.follow(closed.signal)) {
      if (event.kind === 'ended') return event;
      if (event.kind === 'failed') throw event.error;
    }
    throw new Error('A reply ended without an outcome.');
  }
}
