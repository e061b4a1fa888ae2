import { Injectable } from '@nestjs/common';
import { messageOf } from '#core';
import { Judge } from './judge.js';
import type { LangfuseTraces } from './langfuse/langfuse-traces.js';
import type { Metric } from './metrics.js';
import type { Sample } from './sample.types.js';

export interface Result {
  id: string;
  metric: string;
  outcome: 'pass' | 'fail' | 'error';
  /** Null for an error. */
  score: number | null;
  /** The judge's reason, or the error's cause. */
  reason: string;
  /** Why Langfuse did not get the score. */
  upload_error?: string;
}

export interface Plan {
  samples: Sample[];
  metrics: Metric[];
  model: string;
  /** The lowest score that passes. */
  threshold: number;
  concurrency: number;
  /** Where the scores go back to. */
  langfuse?: LangfuseTraces;
  onResult(): void;
}

@Injectable()
export class Evaluation {
  constructor(private readonly judge: Judge) {}

  /** A result for every sample and metric, in that order. After an abort, those not yet judged are errors. */
  async run(plan: Plan, signal: AbortSignal): Promise<Result[]> {
    const pending = plan.samples.flatMap((sample) => plan.metrics.map((metric) => ({ sample, metric }))).entries();
    const results: Result[] = [];
    const work = async (): Promise<void> => {
      for (const [index, { sample, metric }] of pending) {
        results[index] = await this.resultOf(plan, sample, metric, signal);
        plan.onResult();
      }
    };
    await Promise.all(Array.from({ length: plan.concurrency }, work));
    return results;
  }

  private async resultOf(plan: Plan, { id, evidence }: Sample, metric: Metric, signal: AbortSignal): Promise<Result> {
    try {
      signal.throwIfAborted();
      const verdict = await this.judge.score(evidence, metric, plan.model, signal);
      const outcome = verdict.score >= plan.threshold ? 'pass' : 'fail';
      const result: Result = { id, metric: metric.name, outcome, ...verdict };
      await plan.langfuse
        ?.saveScore(id, metric.name, verdict, signal)
        .catch((error: unknown) => (result.upload_error = messageOf(error)));
      return result;
    } catch (error) {
      return { id, metric: metric.name, outcome: 'error', score: null, reason: messageOf(error) };
    }
  }
}
