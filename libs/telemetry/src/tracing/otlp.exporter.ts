import { OTLPExporterBase, type OTLPExporterError } from '@opentelemetry/otlp-exporter-base';
import { createOtlpHttpExportDelegate, httpAgentFactoryFromOptions } from '@opentelemetry/otlp-exporter-base/node-http';
import {
  JsonTraceSerializer,
  ProtobufTraceSerializer,
  TraceExporterMetricsHelper,
} from '@opentelemetry/otlp-transformer';
import type { SpanExporter } from '@opentelemetry/sdk-trace';
import { messageOf } from '#errors';
import type { Log } from '../log.js';
import type { Metrics } from '../metrics.js';
import type { Collector } from './collectors.js';

const TIMEOUT_MS = 10_000;

/** Built from its parts, because the stock exporter would add the environment's `OTEL_*` headers to Langfuse's. */
export function exporterTo({ name, url, headers, isJson }: Collector, metrics: Metrics, log: Log): SpanExporter {
  const type = isJson ? 'application/json' : 'application/x-protobuf';
  const exporter = new OTLPExporterBase(
    createOtlpHttpExportDelegate(
      {
        url,
        headers: () => Promise.resolve({ ...headers, 'content-type': type }),
        timeoutMillis: TIMEOUT_MS,
        concurrencyLimit: 30,
        compression: 'none',
        agentFactory: httpAgentFactoryFromOptions({ keepAlive: true }),
      },
      isJson ? JsonTraceSerializer : ProtobufTraceSerializer,
      'otlp_http_span_exporter',
      TraceExporterMetricsHelper,
      undefined,
    ),
  );
  let isFailing = false;
  metrics.lostSpans.inc({ target: name }, 0);
  return {
    shutdown: () => exporter.shutdown(),
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        const error = result.error as OTLPExporterError | undefined;
        if (error) metrics.lostSpans.inc({ target: name }, spans.length);
        if (error && !isFailing)
          log.warn('Spans are not reaching a collector', { target: name, code: error.code, reason: messageOf(error) });
        if (!error && isFailing) log.info('Spans are reaching a collector again', { target: name });
        isFailing = Boolean(error);
        done(result);
      }),
  };
}
