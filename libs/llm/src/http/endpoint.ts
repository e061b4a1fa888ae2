import { APIError, type APIPromise, type OpenAI } from 'openai';
import { messageOf } from '#errors';
import type { Outbound } from '#outbound';
import { AttemptError } from '../attempt.error.js';
import type { Limits } from '../model.port.js';
import { type OnFrame, readFrames } from './frames.js';
import { providerError } from './provider-error.js';
import { type OpenResponse, SdkClient } from './sdk.client.js';

export type Send = (client: OpenAI, options: { signal: AbortSignal }) => APIPromise<unknown>;

/** One server and one key. */
export class Endpoint {
  private readonly client: OpenAI;

  constructor(
    readonly baseUrl: string,
    apiKey: string | undefined,
    private readonly idleSeconds: number,
    outbound: Outbound,
  ) {
    this.client = new SdkClient(baseUrl, apiKey, outbound);
  }

  /** Makes one request and reads its frames. Rejects with an AttemptError, or with the signal's reason. */
  async exchange(send: Send, onFrame: OnFrame, { signal, deadline }: Limits): Promise<void> {
    signal.throwIfAborted();
    const request = new AbortController();
    const abort = (): void => request.abort();
    const idle = setTimeout(() => {
      request.abort(new AttemptError('idle_timeout', `Silent for ${this.idleSeconds} s (LLM_IDLE_TIMEOUT).`));
    }, this.idleSeconds * 1000);
    const total = setTimeout(
      () => {
        request.abort(new AttemptError('total_timeout', 'No whole reply within LLM_TOTAL_TIMEOUT.'));
      },
      Math.max(1, Math.ceil(deadline - performance.now())),
    );
    signal.addEventListener('abort', abort);
    try {
      const response = (await send(this.client, { signal: request.signal }).asResponse()) as OpenResponse;
      idle.refresh();
      await readFrames(
        response,
        (frame) => request.signal.aborted || onFrame(frame),
        () => idle.refresh(),
      );
      request.signal.throwIfAborted();
    } catch (error) {
      signal.throwIfAborted();
      request.signal.throwIfAborted();
      throw error instanceof APIError ? fromSdk(error as APIError) : error;
    } finally {
      clearTimeout(idle);
      clearTimeout(total);
      signal.removeEventListener('abort', abort);
    }
  }
}

function fromSdk(error: APIError): AttemptError {
  if (error.status) return providerError(error.error, error.status, error.headers);
  return new AttemptError('connection_failed', `The server can't be reached: ${messageOf(error.cause ?? error)}.`);
}
