import { type BeforeApplicationShutdown, Inject, Injectable } from '@nestjs/common';
import type { JobsOptions, Queue } from 'bullmq';
import { Log } from '#telemetry';
import { RedisConnection } from '../redis/redis-connection.js';

/** A job only wakes a worker for work that PostgreSQL already holds, so losing one costs time and nothing else. */
@Injectable()
export class JobSender implements BeforeApplicationShutdown {
  private readonly queues = new Set<Queue>();

  constructor(
    @Inject(RedisConnection) private readonly redis: RedisConnection | null,
    private readonly log: Log,
  ) {}

  /** Gives a function that adds a job and never waits: BullMQ's `add` hangs while Redis is down. */
  to<Data>(queue: Queue): (data: Data, options?: JobsOptions) => void {
    const report = (error: unknown): void => this.log.debug('A job was not sent', { queue: queue.name, error });
    this.queues.add(queue.on('error', report));
    return (data, options) => {
      if (this.redis?.isUp !== false) queue.add(queue.name, data, options).catch(report);
    };
  }

  /** Nest's own close of a queue waits for an answer to QUIT, which a frozen Redis never gives. */
  async beforeApplicationShutdown(): Promise<void> {
    if (this.redis) await Promise.all([...this.queues].map((queue) => queue.getBackend().close(true)));
  }
}
