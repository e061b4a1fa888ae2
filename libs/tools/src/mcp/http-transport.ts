import { setTimeout as sleep } from 'node:timers/promises';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ErrorCode, type RequestId } from '@modelcontextprotocol/sdk/types.js';
import type { McpUrlConfig } from '#config';
import { describeFetchFailure } from '../fetch-text.js';
import { MAX_MESSAGE_BYTES, TOO_LARGE } from './limits.js';

const FAREWELL_MS = 1000;

interface Sent {
  id?: RequestId;
  method?: string;
  params?: { requestId?: RequestId };
}

/**
 * The SDK's Streamable HTTP, with what it leaves out: a response has a limit, one that breaks off fails its request
 * at once (with the cause as the error's `data`), and a cancelled request gives up its socket.
 */
export class HttpTransport extends StreamableHTTPClientTransport {
  private readonly openRequests = new Map<RequestId | undefined, AbortController>();

  constructor(
    { url, headers }: McpUrlConfig,
    private readonly onBreak: () => void,
  ) {
    super(new URL(url), { requestInit: { headers }, fetch: (to, init) => this.exchange(to, init) });
  }

  override async close(): Promise<void> {
    await Promise.race([this.terminateSession().catch(() => undefined), sleep(FAREWELL_MS, null, { ref: false })]);
    await super.close();
    for (const request of this.openRequests.values()) request.abort();
  }

  private async exchange(url: string | URL, init: RequestInit = {}): Promise<Response> {
    const { id, method, params } = (typeof init.body === 'string' ? JSON.parse(init.body) : {}) as Sent;
    if (method === 'notifications/cancelled') {
      return fetch(url, init).finally(() => this.openRequests.get(params?.requestId)?.abort());
    }
    if (id === undefined || !method) return this.limit(await fetch(url, init), () => undefined);

    const request = new AbortController();
    this.openRequests.set(id, request);
    const forget = (): void => void (this.openRequests.get(id) === request && this.openRequests.delete(id));
    const response = await fetch(url, { ...init, signal: request.signal }).catch((error: unknown) => {
      forget();
      throw error;
    });
    if (!response.body) forget();
    return this.limit(response, (cause) => {
      forget();
      if (!cause || request.signal.aborted) return;
      const error = { code: ErrorCode.ConnectionClosed, message: cause.message, data: cause };
      // After whatever did arrive has been read, which may be the whole answer.
      setImmediate(() => this.onmessage?.({ jsonrpc: '2.0', id, error }));
    });
  }

  private limit(response: Response, onEnd: (cause?: Error) => void): Response {
    if (!response.body) return response;
    let size = 0;
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller): void {
        if ((size += chunk.length) > MAX_MESSAGE_BYTES) throw new Error(TOO_LARGE);
        controller.enqueue(chunk);
      },
    });
    response.body.pipeTo(writable).then(
      () => onEnd(),
      (error?: Error) => {
        // With no error, it is the SDK that had no use for the body.
        if (!error || error.name === 'AbortError') return onEnd();
        onEnd(size > MAX_MESSAGE_BYTES ? error : new Error(describeFetchFailure(error)));
        this.onBreak();
      },
    );
    return new Response(readable, response);
  }
}
