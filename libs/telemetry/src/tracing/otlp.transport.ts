import { type ExportResponse, type IExporterTransport, OTLPExporterError } from '@opentelemetry/otlp-exporter-base';
import { type Dispatcher, interceptors, request } from 'undici';
import type { Outbound } from '#outbound';
import type { Collector } from './collectors.js';

/** What the OTLP specification has an exporter try again. */
const RETRIES = { methods: ['POST'], statusCodes: [429, 502, 503, 504], minTimeout: 1000, maxTimeout: 5000 };

/** Posts spans to a collector. The SDK's own transport knows nothing of proxies. */
export class OtlpTransport implements IExporterTransport {
  private readonly dispatcher: Dispatcher;

  constructor(
    private readonly collector: Collector,
    outbound: Outbound,
  ) {
    this.dispatcher = outbound.dispatcherFor(new URL(collector.url)).compose(interceptors.retry(RETRIES));
  }

  async send(body: Uint8Array, timeoutMs: number): Promise<ExportResponse> {
    const { url, headers, isJson } = this.collector;
    try {
      const response = await request(url, {
        dispatcher: this.dispatcher,
        method: 'POST',
        headers: { ...headers, 'content-type': isJson ? 'application/json' : 'application/x-protobuf' },
        body,
        signal: AbortSignal.timeout(timeoutMs),
      });
      const data = await response.body.bytes();
      if (response.statusCode < 300) return { status: 'success', data };
      return { status: 'failure', error: new OTLPExporterError(`HTTP ${response.statusCode}`, response.statusCode) };
    } catch (error) {
      return { status: 'failure', error: error as Error };
    }
  }

  shutdown(): void {}
}
