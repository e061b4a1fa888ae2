import { WorkerHost } from '@nestjs/bullmq';
import { type BeforeApplicationShutdown, Inject, type OnApplicationBootstrap } from '@nestjs/common';
import type { Job } from 'bullmq';
import { Log } from '#telemetry';

/** What our processors share. Declare one with `@Processor(name, { autorun: false })`. */
export abstract class QueueProcessor extends WorkerHost implements OnApplicationBootstrap, BeforeApplicationShutdown {
  @Inject(Log) protected readonly log!: Log;

  protected abstract readonly concurrency: number;

  onApplicationBootstrap(): void {
    const queue = this.worker.name;
    this.worker.concurrency = this.concurrency;
    // The Redis connection reports an outage once; BullMQ would on every retry.
    this.worker.on('error', (error) => this.log.debug('A queue is unreachable', { queue, error }));
    this.worker.on('failed', (job: Job | undefined, error) =>
      this.log.warn('A job failed', { queue, job_id: job?.id, error }),
    );
    this.worker.run().catch((error: unknown) => this.log.error('A queue stopped', { queue, error }));
  }

  /** Forced, because a graceful close waits for a Redis that may be down, and no job is the only record of its work. */
  async beforeApplicationShutdown(): Promise<void> {
    await this.worker.close(true);
  }
}
