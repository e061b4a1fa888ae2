import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Response } from 'express';
import type { Caller } from '#auth';
import { Refusal, type RefusalCode } from '#core';
import {
  type ReplyEvent,
  type RunOptions,
  RunReader,
  type RunState,
  RunSubmitter,
  RunViews,
  SignInWaits,
  type WholeReply,
} from '#runs';
import { Retries, Sessions } from '#sessions';
import { letGoOfBody } from '../http/body-slots.js';
import { idempotencyKeyOf } from '../http/idempotency-key.js';
import { requestIdOf } from '../http/request-id.js';

const LONG_TEXT_LENGTH = 1000;

export interface SentText {
  /** A session, or an agent, with which it has a new one. */
  to: { sessionId: string } | { agent: string };
  message: string;
  options: RunOptions;
  /** All that the request said. It tells a client's own retry from a new message. */
  messages: unknown;
}

export type TextEvent = Extract<ReplyEvent, { kind: 'text' | 'voided' | 'quiet' | 'ended' | 'failed' }>;

export interface PendingReply extends RunState {
  turn: number;
  follow: (signal: AbortSignal) => AsyncIterable<TextEvent>;
}

/** A message and its reply in one request, for the protocols that have only text. */
@Injectable()
export class TextReplies {
  constructor(
    private readonly sessions: Sessions,
    private readonly submitter: RunSubmitter,
    private readonly reader: RunReader,
    private readonly views: RunViews,
    private readonly signIns: SignInWaits,
    private readonly retries: Retries,
  ) {}

  async submit(caller: Caller, sent: SentText, response: Response): Promise<PendingReply> {
    const givenKey = idempotencyKeyOf(response.req);
    // No header can hold a line break, so no client's key is ever taken for this one.
    const key = givenKey ?? `body\n${hashOf([caller.profile, sent.messages])}`;
    const retryKey = givenKey ? undefined : key;
    const { id, turn, joinedAs } = await this.submitter.submit(
      caller,
      await this.sessionFor(caller, sent, key, !givenKey),
      {
        message: sent.message,
        options: { ...sent.options, no_client_tools: true },
        requestId: requestIdOf(response),
        idempotencyKey: key,
      },
    );
    const run = await this.reader.find(caller, id);
    const reply = (signal: AbortSignal): AsyncIterable<ReplyEvent> =>
      this.views.reply(caller, run, signal, joinedAs ?? undefined);
    return { ...run, turn, follow: (signal) => this.follow(run, reply(signal), retryKey, signal) };
  }

  /** Waits for the agent's answer or question. Nothing has been sent, so voided text doesn't matter. */
  async whole(run: PendingReply, response: Response): Promise<WholeReply> {
    letGoOfBody(response);
    const closed = new AbortController();
    if (response.closed) closed.abort();
    response.once('close', () => closed.abort());
    for await (const event of run.follow(closed.signal)) {
      if (event.kind === 'ended') return event;
      if (event.kind === 'failed') throw event.error;
    }
    throw new Error('A reply ended without an outcome.');
  }

  private async sessionFor(caller: Caller, sent: SentText, key: string, isRetryKey: boolean): Promise<string> {
    const { to, message } = sent;
    if ('sessionId' in to) {
      const { id } = await this.sessions.get(caller, to.sessionId);
      if (isRetryKey) await this.retries.expire(id, key);
      return id;
    }
    const name = await this.sessions.nameAfter(message);
    const { id } = await this.sessions.open(caller, isRetryKey ? key : `key ${key}`, { agent: to.agent, name });
    return isRetryKey && (await this.retries.expire(id, key)) ? this.sessionFor(caller, sent, key, true) : id;
  }

  /** The outcome is noted before it is sent, since the client may send its next request at once. */
  private async *follow(
    run: RunState,
    events: AsyncIterable<ReplyEvent>,
    retryKey: string | undefined,
    signal: AbortSignal,
  ): AsyncGenerator<TextEvent, void, void> {
    for await (const event of this.textOf(run, events)) {
      if (retryKey && !signal.aborted) {
        if (event.kind === 'ended') await this.retries.noteDelivery(run.session_id, retryKey, run.id);
        if (event.kind === 'failed' && run.completed_at) await this.retries.noteRefusal(run.id);
      }
      yield event;
    }
  }

  /** A background call's sign-in holds no reply up, so one counts only while the run itself waits. */
  private async needOfPerson(run: RunState, isWaiting: boolean): Promise<TextEvent | undefined> {
    const approval = await this.reader.openApproval(run);
    if (approval) return needsApproval(approval);
    const [signIn] = await this.signIns.inConversation(run.user_id, run.session_id);
    if (!signIn || !(isWaiting || (await this.reader.get(run.id)).is_parked)) return undefined;
    return conflict('needs_sign_in', `Run ${run.id} is waiting for its user to sign in to ${signIn.connection}.`, {
      run_id: run.id,
      ...signIn,
    });
  }

  /** All that the model says, with a blank line between its replies. It ends with `ended` or `failed`. */
  private async *textOf(run: RunState, events: AsyncIterable<ReplyEvent>): AsyncGenerator<TextEvent, void, void> {
    let gap = '';
    for await (const event of events) {
      // What a child waits for adds no step to this run, so it is looked for as long as this one waits.
      const need =
        (event.kind === 'waiting' || event.kind === 'quiet') &&
        (await this.needOfPerson(run, event.kind === 'waiting'));
      if (need) return yield need;
      switch (event.kind) {
        case 'text':
          yield { kind: 'text', text: gap + event.text };
          gap = '';
          break;
        case 'text_end':
          gap = '\n\n';
          break;
        case 'cancelled':
          return yield conflict('run_cancelled', 'The run was cancelled.', { run_id: run.id });
        case 'voided':
        case 'quiet':
        case 'ended':
        case 'failed':
          yield event;
      }
    }
  }
}

function needsApproval({ run_id, call_id, name }: Record<'run_id' | 'call_id' | 'name', string>): TextEvent {
  return conflict('needs_approval', `Run ${run_id} is waiting for a decision on a call of ${name}.`, {
    run_id,
    call_id,
  });
}

function conflict(code: RefusalCode<'conflict'>, message: string, details: Record<string, string>): TextEvent {
  return { kind: 'failed', error: new Refusal('conflict', code, message, details) };
}

/** A long text is hashed by itself, so that no copy of a whole history is made. */
function hashOf(value: unknown): string {
  const inBrief = (_: string, inner: unknown): unknown =>
    typeof inner === 'string' && inner.length > LONG_TEXT_LENGTH
      ? [createHash('sha256').update(inner).digest('hex')]
      : inner;
  return createHash('sha256').update(JSON.stringify(value, inBrief)).digest('hex');
}
