import { Injectable } from '@nestjs/common';
import { Metrics } from './metrics.js';
import { runSpan, type TracedRun } from './tracing/spans.js';
import { Tracing } from './tracing/tracing.js';

export interface EndedRun extends TracedRun {
  user_message: string;
  created_at: Date;
}

/** Told by the one process that stored a run's ending: a worker, or the API for a run that is cancelled. */
@Injectable()
export class RunEndings {
  constructor(
    private readonly metrics: Metrics,
    private readonly tracing: Tracing,
  ) {
    // Prometheus sees no increase in a series that begins at 1.
    for (const status of ['completed', 'needs_input', 'failed', 'cancelled']) metrics.runs.inc({ status }, 0);
  }

  note(run: EndedRun, status: string, { reply, error }: { reply?: string; error?: string } = {}): void {
    const durationMs = Math.max(0, Date.now() - run.created_at.getTime());
    this.metrics.runs.inc({ status });
    this.metrics.runSeconds.observe(durationMs / 1000);
    this.tracing.finish(run, () => runSpan(status, { durationMs, error, input: run.user_message, output: reply }));
  }
}
