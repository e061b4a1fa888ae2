import { AsyncLocalStorage } from 'node:async_hooks';
import type { OnApplicationShutdown } from '@nestjs/common';
import type { Config } from '#config';
import { collectorsOf } from './collectors.js';
import type { ExportServices } from './otlp.processor.js';
import type { SpanSender } from './span.sender.js';
import type { FinishedSpan, TracedRun } from './spans.js';

/** A trace for each run. With no collector the SDK is not loaded, no context is kept, and no span is described. */
export class Tracing implements OnApplicationShutdown {
  private readonly current?: AsyncLocalStorage<TracedRun>;

  private constructor(private readonly sender?: SpanSender) {
    if (sender) this.current = new AsyncLocalStorage();
  }

  static async create(config: Config, services: ExportServices): Promise<Tracing> {
    const collectors = collectorsOf(config.env);
    if (!collectors.length) return new Tracing();
    const { SpanSender } = await import('./span.sender.js');
    return new Tracing(new SpanSender(collectors, config, services));
  }

  /** Puts the model calls that `work` makes, those of its tools included, in the run's trace. */
  within<T>(run: TracedRun, work: () => T): T {
    return this.current ? this.current.run(run, work) : work();
  }

  /** Adds a span that has just ended to the trace of the run in hand, if there is one. */
  add(describe: () => FinishedSpan): void {
    const run = this.current?.getStore();
    if (run) this.addTo(run, describe, Date.now());
  }

  addTo(run: TracedRun, describe: () => FinishedSpan, endedAt: number): void {
    this.sender?.send(run, describe(), 'child', endedAt);
  }

  /** Adds the root span. Once for each run. */
  finish(run: TracedRun, describe: () => FinishedSpan): void {
    this.sender?.send(run, describe(), 'root', Date.now());
  }

  async onApplicationShutdown(): Promise<void> {
    this.current?.disable();
    await this.sender?.close();
  }
}
