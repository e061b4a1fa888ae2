import { setTimeout as sleep } from 'node:timers/promises';
import { INTERNAL_ERROR, type RequestId, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { McpUrlConfig } from '#config';
import type { Outbound } from '#outbound';
import { limitedFetch } from './limited-fetch.js';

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
    private readonly outbound: Outbound,
    private readonly onBreak: () => void,
  ) {
    super(new URL(url), { requestInit: { headers }, fetch: (to, init) => this.exchange(to, init) });
  }

  override async close(): Promise<void> {
    await Promise.race([this.terminateSession().catch(() => undefined), sleep(FAREWELL_MS, null, { ref: false })]);
    await super.close();
  }

  private async exchange(url: string | URL, init: RequestInit = {}): Promise<Response> {
    const { id, method, params } = (typeof init.body === 'string' ? JSON.parse(init.body) : {}) as Sent;
    if (id === undefined || !method) {
      const cancelled = method === 'notifications/cancelled' ? this.openRequests.get(params?.requestId) : undefined;
      const onEnd = (cause?: Error): void => cause && this.onBreak();
      return limitedFetch(this.outbound, url, init, { onEnd }).finally(() => cancelled?.abort());
    }

    const request = new AbortController();
    this.openRequests.set(id, request);
    const forget = (): void => void (this.openRequests.get(id) === request && this.openRequests.delete(id));
    const onEnd = (cause?: Error): void => {
      forget();
      if (!cause || request.signal.aborted) return;
      const error = { code: INTERNAL_ERROR, message: cause.message, data: cause };
      // After whatever did arrive has been read, which may be the whole answer.
      setImmediate(() => this.onmessage?.({ jsonrpc: '2.0', id, error }));
      this.onBreak();
    };
    // From revision 2026-07-28 on, the SDK cancels a request by its own signal.
    const signal = AbortSignal.any(init.signal ? [request.signal, init.signal] : [request.signal]);
    return limitedFetch(this.outbound, url, { ...init, signal }, { onEnd }).catch((error: unknown) => {
      forget();
      throw error;
    });
  }
}
