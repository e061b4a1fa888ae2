import type { ServerResponse } from 'node:http';
import type { Json } from './json.js';
import { LoopbackServer, type Received, sendJson } from './loopback.server.js';
import { until } from './until.js';

/** Takes OTLP at any path, as Langfuse or a collector does. */
export class Collector extends LoopbackServer {
  readonly requests: Received[] = [];
  mood: 'accepts' | 'refuses' | 'rejects two' | 'busy once' | 'hangs' = 'accepts';

  /** The spans of a run that came as JSON, with their attributes as an object. */
  spansOf(runId: string): Json[] {
    return this.requests
      .flatMap(({ body }) => body.resourceSpans ?? [])
      .flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }: Json) => spans))
      .filter(({ traceId }) => traceId === runId.replaceAll('-', ''))
      .map((span) => ({
        ...span,
        attributes: Object.fromEntries(span.attributes.map(({ key, value }: Json) => [key, Object.values(value)[0]])),
      }));
  }

  /** Waits for the root span, which is sent when the run ends. */
  async traceOf(runId: string): Promise<Json[]> {
    await until('the root span', () => this.spansOf(runId).some(({ parentSpanId }) => !parentSpanId));
    return this.spansOf(runId);
  }

  reset(): void {
    this.requests.length = 0;
    this.mood = 'accepts';
  }

  protected async handle(request: Received, response: ServerResponse): Promise<void> {
    const { mood } = this;
    if (mood === 'busy once' || mood === 'rejects two') this.mood = 'accepts';
    if (mood === 'busy once') return sendJson(response, 429, {}, { 'retry-after': '0' });
    this.requests.push(request);
    if (mood === 'rejects two') return sendJson(response, 200, { partialSuccess: { rejectedSpans: '2' } });
    if (mood !== 'hangs') sendJson(response, mood === 'accepts' ? 200 : 401, {});
  }
}
