import { Processor } from '@nestjs/bullmq';
import type { Job } from 'bullmq';
import { Config } from '#config';
import { PROCESSOR_OPTIONS, QueueProcessor } from '#platform';
import { RUN_QUEUE, type RunJob } from '#runs';
import { RunPool } from './run-pool.js';

/** BullMQ's lock is not ownership: a job that comes twice finds the run claimed, and one that is lost is swept up. */
@Processor(RUN_QUEUE, PROCESSOR_OPTIONS)
export class RunProcessor extends QueueProcessor {
  protected readonly concurrency: number;

  constructor(
    private readonly pool: RunPool,
    config: Config,
  ) {
    super();
    this.concurrency = config.env.WORKER_CONCURRENCY;
  }

  process(job: Job<RunJob>): Promise<void> {
    return this.pool.offer(job.data.runId);
  }
}
