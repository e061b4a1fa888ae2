import { type Counter, createNoopMeter, type Meter, type MeterProvider } from '@opentelemetry/api';
import {
  createOtlpNetworkExportDelegate,
  OTLPExporterBase,
  type OTLPExporterError,
} from '@opentelemetry/otlp-exporter-base';
import { createOtlpHttpExporterMetrics } from '@opentelemetry/otlp-exporter-base/node-http';
import {
  JsonTraceSerializer,
  ProtobufTraceSerializer,
  TraceExporterMetricsHelper,
} from '@opentelemetry/otlp-transformer';
import { BatchSpanProcessor, type SpanExporter, type SpanProcessor } from '@opentelemetry/sdk-trace';
import { messageOf } from '#core';
import type { Outbound } from '#outbound';
import type { Log } from '../log.js';
import type { Metrics } from '../metrics.js';
import type { Collector } from './collectors.js';
import { OtlpTransport } from './otlp.transport.js';

const TIMEOUT_MS = 10_000;
const MAX_WAITING_SPANS = 2048;
// A span may hold 32,000 characters, and a request that is too large for a collector is lost whole.
const MAX_SPANS_PER_EXPORT = 128;

export interface ExportServices {
  outbound: Outbound;
  metrics: Metrics;
  log: Log;
}

type Lose = (spans: number) => void;

/** The SDK queues, batches and retries. It reports its losses to nobody, so they are counted and logged here. */
export function processorFor(
  collector: Collector,
  delayMs: number,
  { outbound, metrics, log }: ExportServices,
): SpanProcessor {
  const target = collector.name;
  const lose: Lose = (spans) => metrics.lostSpans.inc({ target }, spans);
  lose(0);
  return new BatchSpanProcessor({
    exporter: loggingOutages(exporterTo(collector, outbound, lose), log.with({ target })),
    scheduledDelayMillis: delayMs,
    maxQueueSize: MAX_WAITING_SPANS,
    maxExportBatchSize: MAX_SPANS_PER_EXPORT,
    selfObsMeterProvider: countingFailures(lose),
  });
}

/** Built from its parts, because the stock exporter would add the environment's `OTEL_*` headers to Langfuse's. */
function exporterTo(collector: Collector, outbound: Outbound, lose: Lose): SpanExporter {
  const stock = collector.isJson ? JsonTraceSerializer : ProtobufTraceSerializer;
  const serializer: typeof stock = {
    ...stock,
    // The SDK takes any 200 for a success, even one that says that spans were rejected.
    deserializeResponse(bytes) {
      const response = stock.deserializeResponse(bytes);
      const rejected = Number(response.partialSuccess?.rejectedSpans);
      if (rejected > 0) lose(rejected);
      return response;
    },
  };
  return new OTLPExporterBase(
    createOtlpNetworkExportDelegate(
      {
        timeoutMillis: TIMEOUT_MS,
        // One export at a time, but a shutdown sends the whole queue beside it.
        concurrencyLimit: MAX_WAITING_SPANS / MAX_SPANS_PER_EXPORT + 1,
        compression: 'none',
      },
      serializer,
      createOtlpHttpExporterMetrics('otlp_http_span_exporter', TraceExporterMetricsHelper, collector.url, undefined),
      new OtlpTransport(collector, outbound),
    ),
  );
}

function loggingOutages(exporter: SpanExporter, log: Log): SpanExporter {
  let isFailing = false;
  return {
    shutdown: () => exporter.shutdown(),
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        const error: OTLPExporterError | undefined = result.error;
        if (error && !isFailing)
          log.warn('Spans are not reaching a collector', { code: error.code, reason: messageOf(error) });
        if (!error && isFailing) log.info('Spans are reaching a collector again');
        isFailing = Boolean(error);
        done(result);
      }),
  };
}

/** The processor's one counter has an `error.type` for spans that met a full queue or a failed export. */
function countingFailures(lose: Lose): MeterProvider {
  const counter: Counter = { add: (spans, attributes) => void (attributes?.['error.type'] && lose(spans)) };
  const meter = Object.assign(Object.create(createNoopMeter()) as Meter, { createCounter: () => counter });
  return { getMeter: () => meter };
}
