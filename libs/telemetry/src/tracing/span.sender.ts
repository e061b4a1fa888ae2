import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT_CONTEXT, SpanKind, SpanStatusCode, trace, TraceFlags, type Tracer } from '@opentelemetry/api';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { RandomIdGenerator, type SpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import { type Config, VERSION } from '#config';
import type { Collector } from './collectors.js';
import { type ExportServices, processorFor } from './otlp.processor.js';
import { attributesOf, type FinishedSpan, type TracedRun } from './spans.js';

const MAX_CONTENT_CHARACTERS = 16_000;
const FLUSH_MS = 2000;

/**
 * The OpenTelemetry SDK, with nothing registered globally.
 *
 * The ids of a run's trace and root span come from the run's id. So every worker that has a hand in a run can
 * name the parent, and the root is sent just once, by whichever process stores the ending.
 */
export class SpanSender {
  private readonly processors: SpanProcessor[];
  /** One for each collector, since not all get users' text. */
  private readonly outlets: { tracer: Tracer; hasContent: boolean }[];
  private nextIds = { traceId: '', spanId: '' };
  private readonly random = new RandomIdGenerator();

  constructor(
    collectors: Collector[],
    private readonly config: Config,
    services: ExportServices,
  ) {
    const { OTEL_SERVICE_NAME, OTEL_RESOURCE_ATTRIBUTES, OTEL_BSP_SCHEDULE_DELAY } = config.env;
    this.processors = collectors.map((collector) => processorFor(collector, OTEL_BSP_SCHEDULE_DELAY, services));
    const idGenerator = {
      generateTraceId: (): string => this.nextIds.traceId,
      generateSpanId: (): string => this.nextIds.spanId,
    };
    const resource = resourceFromAttributes({
      'service.version': VERSION,
      ...OTEL_RESOURCE_ATTRIBUTES,
      'service.name': OTEL_SERVICE_NAME ?? OTEL_RESOURCE_ATTRIBUTES['service.name'] ?? 'agentcore',
    });
    this.outlets = collectors.map(({ name }, index) => ({
      tracer: new TracerProvider({ spanProcessors: [this.processors[index]!], idGenerator, resource }).getTracer(
        'agentcore',
        VERSION,
      ),
      hasContent: config.env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? name === 'langfuse',
    }));
  }

  send(run: TracedRun, span: FinishedSpan, place: 'root' | 'child', endedAt: number): void {
    const traceId = run.id.replaceAll('-', '');
    const root = { traceId, spanId: traceId.slice(16), traceFlags: TraceFlags.SAMPLED };
    this.nextIds = place === 'root' ? root : { traceId, spanId: this.random.generateSpanId() };
    for (const { tracer, hasContent } of this.outlets) {
      const started = tracer.startSpan(
        span.name,
        {
          kind: span.isClient ? SpanKind.CLIENT : SpanKind.INTERNAL,
          startTime: new Date(endedAt - span.durationMs),
          attributes: attributesOf(run, span, (content) => (hasContent ? this.show(content) : undefined)),
        },
        place === 'root' ? ROOT_CONTEXT : trace.setSpanContext(ROOT_CONTEXT, root),
      );
      if (span.error) started.setStatus({ code: SpanStatusCode.ERROR, message: span.error });
      started.end(new Date(endedAt));
    }
  }

  /** Sends what is waiting, but does not let a dead collector hold up the exit. */
  async close(): Promise<void> {
    const flushed = Promise.allSettled(this.processors.map((processor) => processor.shutdown()));
    await Promise.race([flushed, sleep(FLUSH_MS, undefined, { ref: false })]);
  }

  private show(content: unknown): string | undefined {
    if (content === undefined) return undefined;
    const text = this.config.withoutSecrets(typeof content === 'string' ? content : JSON.stringify(content));
    if (text.length <= MAX_CONTENT_CHARACTERS) return text;
    return `${text.slice(0, MAX_CONTENT_CHARACTERS).toWellFormed()} [cut]`;
  }
}
