import { Injectable } from '@nestjs/common';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';

const QUICK = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120];
const SLOW = [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 300, 900];

/** Every metric, in a registry of this app's own. A label's value comes from the code or the settings alone. */
@Injectable()
export class Metrics {
  private readonly registry = new Registry();

  readonly requests = this.counter('http_requests_total', 'Requests served.', 'method', 'route', 'status');
  readonly requestSeconds = this.histogram(
    'http_request_duration_seconds',
    'Time to serve a request, streams apart.',
    QUICK,
    'method',
    'route',
  );

  readonly modelSeconds = this.histogram(
    'llm_inference_duration_seconds',
    'Time of one attempt at a model, by how it ended.',
    SLOW,
    'model',
    'outcome',
  );
  readonly tokens = this.counter('llm_tokens_total', 'Tokens read and written by models.', 'model', 'type');
  readonly retries = this.counter('llm_retries_total', 'Attempts repeated at the same model.', 'model', 'code');
  readonly fallbacks = this.counter('llm_fallbacks_total', 'Calls that left this model for the next.', 'model');
  readonly embeddingSeconds = this.histogram(
    'llm_embedding_duration_seconds',
    'Time to embed a list of texts.',
    QUICK,
    'model',
    'outcome',
  );

  readonly toolCalls = this.counter('agent_tool_calls_total', 'Tool calls, by how they ended.', 'tool', 'outcome');
  readonly toolSeconds = this.histogram('agent_tool_duration_seconds', 'Time that a tool ran for.', QUICK, 'tool');

  readonly runs = this.counter('agent_runs_total', 'Runs ended.', 'status');
  readonly runSeconds = this.histogram('agent_run_duration_seconds', 'Time from submission to ending.', SLOW);
  readonly waitSeconds = this.histogram('agent_queue_wait_seconds', 'Time from submission to first claim.', QUICK);
  readonly takeovers = this.counter('agent_run_takeovers_total', 'Runs taken over from a worker that stopped.');
  readonly activeRuns = this.gauge('agent_runs_active', "Runs in this worker's hands.");
  readonly queueDepth = this.gauge('agent_queue_depth', 'Unfinished runs of the whole installation.', 'state');
  readonly openWaits = this.gauge('agent_waits_open', 'Calls of the whole installation that wait.', 'for');
  readonly oldestOwed = this.gauge(
    'agent_outbox_oldest_seconds',
    'Age of the oldest undelivered event, or other work that is owed.',
    'topic',
  );

  readonly lostSpans = this.counter(
    'trace_spans_lost_total',
    'Spans that were refused, or dropped on the way.',
    'target',
  );

  // Read at each scrape. prom-client's default set would keep a timer and a GC observer running.
  private readonly cpuSeconds = this.counter('process_cpu_seconds_total', 'CPU time of this process.');
  private readonly busySeconds = this.counter('nodejs_eventloop_busy_seconds_total', 'Time the event loop was busy.');
  private readonly memoryBytes = this.gauge('process_resident_memory_bytes', 'Memory that this process holds.');

  get contentType(): string {
    return this.registry.contentType;
  }

  /** Prometheus text. */
  render(): Promise<string> {
    const { user, system } = process.cpuUsage();
    this.cpuSeconds.reset();
    this.cpuSeconds.inc((user + system) / 1e6);
    this.busySeconds.reset();
    this.busySeconds.inc(performance.eventLoopUtilization().active / 1000);
    this.memoryBytes.set(process.memoryUsage.rss());
    return this.registry.metrics();
  }

  private counter<L extends string>(name: string, help: string, ...labelNames: L[]): Counter<L> {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  private gauge<L extends string>(name: string, help: string, ...labelNames: L[]): Gauge<L> {
    return new Gauge({ name, help, labelNames, registers: [this.registry] });
  }

  private histogram<L extends string>(name: string, help: string, buckets: number[], ...labelNames: L[]): Histogram<L> {
    return new Histogram({ name, help, buckets, labelNames, registers: [this.registry] });
  }
}
