import { APIError, type APIPromise, type OpenAI } from 'openai';
import { messageOf } from '#core';
import type { Outbound } from '#outbound';
import { AttemptError } from '../attempt.error.js';
import type { Limits } from '../model.port.js';
import type { ReplyDraft } from '../reply/reply.draft.js';
import type { Connection } from './connection.js';
import { type OnFrame, readFrames } from './frames.js';
import { providerError } from './provider-error.js';
import { type OpenResponse, SdkClient } from './sdk.client.js';
import { withTimeouts } from './timeouts.js';

export type Send = (client: OpenAI, options: { signal: AbortSignal }) => APIPromise<unknown>;

/** A server with OpenAI's API. */
export class Endpoint {
  private readonly client: OpenAI;

  constructor(
    readonly connection: Connection,
    private readonly idleSeconds: number,
    readonly outbound: Outbound,
  ) {
    this.client = new SdkClient(connection, outbound);
  }

  /** The operator's fields win. */
  withExtraBody<Body extends object>(body: Body): Body {
    return { ...body, ...this.connection.extraBody };
  }

  /** Makes one request and reads its frames. Rejects with an AttemptError, or with the signal's reason. */
  async exchange(send: Send, onFrame: OnFrame, limits: Limits): Promise<void> {
    try {
      await withTimeouts(this.idleSeconds, limits, async (signal, onActivity) => {
        const response = (await send(this.client, { signal }).asResponse()) as OpenResponse;
        onActivity();
        await readFrames(response, (frame) => signal.aborted || onFrame(frame), onActivity);
      });
    } catch (error) {
      throw error instanceof APIError ? fromSdk(error as APIError) : error;
    }
  }

  /** The same, for a reply. After its finish reason only the usage is still to come, and that may never come anyway. */
  async readReply(send: Send, onFrame: OnFrame, limits: Limits, draft: ReplyDraft): Promise<void> {
    try {
      await this.exchange(send, onFrame, limits);
    } catch (error) {
      const isLineDead = error instanceof AttemptError && ['connection_failed', 'idle_timeout'].includes(error.code);
      if (!isLineDead || !draft.ending) throw error;
    }
  }
}

function fromSdk(error: APIError): AttemptError {
  if (error.status) return providerError(error.error, error.status, error.headers);
  return new AttemptError('connection_failed', `The server can't be reached: ${messageOf(error.cause ?? error)}.`);
}
