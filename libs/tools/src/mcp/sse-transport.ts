import { SdkErrorCode, SdkHttpError, SSEClientTransport } from '@modelcontextprotocol/client';
import type { McpUrlConfig } from '#config';
import type { Outbound } from '#outbound';
import { limitedFetch } from './limited-fetch.js';

/**
 * The older HTTP+SSE, in which one stream carries every answer. The connection ends with that stream: the SDK would
 * open another, on which the answers to waiting calls never come.
 */
export class SseTransport extends SSEClientTransport {
  endedBecause?: string;
  private readonly count = { bytes: 0 };

  constructor(
    { url, headers }: McpUrlConfig,
    private readonly outbound: Outbound,
  ) {
    super(new URL(url), { requestInit: { headers }, fetch: (to, init) => this.exchange(to, init) });
  }

  override start(): Promise<void> {
    const deliver = this.onmessage;
    this.onmessage = (message) => {
      this.count.bytes = 0;
      deliver?.(message);
    };
    return super.start();
  }

  private async exchange(url: string | URL, init: RequestInit = {}): Promise<Response> {
    if (init.method === 'POST') {
      const response = await limitedFetch(this.outbound, url, init, { onEnd: () => undefined });
      const { status, statusText } = response;
      if (status < 400) return response;
      await response.body?.cancel();
      // The SDK's own error has no status, and quotes the body.
      throw new SdkHttpError(SdkErrorCode.SendFailed, `it answered ${status}`, { status, statusText });
    }
    let isStream = false;
    const onEnd = (cause?: Error): void => {
      if (!isStream) return;
      this.endedBecause ??= cause?.message ?? 'it closed its stream';
      // After whatever did arrive has been read.
      setImmediate(() => void this.close());
    };
    const response = await limitedFetch(this.outbound, url, init, { onEnd, count: this.count });
    isStream = response.ok;
    return response;
  }
}
