import { setMaxListeners } from 'node:events';
import { OnWorkerEvent, WorkerHost } from '@nestjs/bullmq';
import {
  type BeforeApplicationShutdown,
  Inject,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
} from '@nestjs/common';
import type { Job, Worker } from 'bullmq';
import { Log } from '#telemetry';

// After a lost connection BullMQ would leave the queue alone for 15 s.
export const PROCESSOR_OPTIONS = { autorun: false, runRetryDelay: 1000 };

/** What our processors share. Declare one with `@Processor(name, PROCESSOR_OPTIONS)`. */
export abstract class QueueProcessor
  extends WorkerHost
  implements OnApplicationBootstrap, OnModuleDestroy, BeforeApplicationShutdown
{
  @Inject(Log) protected readonly log!: Log;

  protected abstract readonly concurrency: number;

  private readonly shutdown = new AbortController();

  /** Aborts when the process shuts down. */
  protected get closing(): AbortSignal {
    return this.shutdown.signal;
  }

  /** A start can fail before Nest has made the worker, and then `worker` throws. */
  private get workerIfMade(): Worker | undefined {
    return this['_worker'] as Worker | undefined;
  }

  onApplicationBootstrap(): void {
    const queue = this.worker.name;
    setMaxListeners(0, this.closing);
    this.worker.concurrency = this.concurrency;
    this.worker.on('failed', (job: Job | undefined, error) =>
      this.log.warn('A job failed', { queue, job_id: job?.id, error }),
    );
    this.worker.run().catch((error: unknown) => this.log.error('A queue stopped', { queue, error }));
  }

  /**
   * Attached as the worker is made, since a start may fail before bootstrap. Only at debug level: the Redis
   * connection reports an outage once, and BullMQ would on every retry.
   */
  @OnWorkerEvent('error')
  onError(error: Error): void {
    this.log.debug('A queue is unreachable', { queue: this.worker.name, error });
  }

  /** Leaves new jobs to other workers while this one finishes its tools. */
  async onModuleDestroy(): Promise<void> {
    await this.workerIfMade?.pause(true);
  }

  /** Forced, because a graceful close waits for a Redis that may be down, and no job is the only record of its work. */
  async beforeApplicationShutdown(): Promise<void> {
    await this.workerIfMade?.close(true);
    this.shutdown.abort();
  }
}
