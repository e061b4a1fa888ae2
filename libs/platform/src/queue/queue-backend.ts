import { Inject, Injectable } from '@nestjs/common';
import {
  createPostgresBackend,
  getDefaultBackendFactory,
  Queue,
  type QueueOptions,
  setDefaultBackendFactory,
} from 'bullmq';
import { Config } from '#config';
import { DatabaseAccess } from '#database';
import { CLIENT_OPTIONS, RedisConnection } from '../redis/redis-connection.js';
import { createRedisBackend } from './redis-backend.js';

const JOB_OPTIONS = {
  defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
  streams: { events: { maxLen: 100 } },
};

/** Where this server's queues live. A host's own BullMQ keeps its backend, and its queues' names. */
@Injectable()
export class QueueBackend {
  private readonly queues: Queue[] = [];
  private readonly options: QueueOptions;

  constructor(
    { env }: Config,
    database: DatabaseAccess,
    // Waiting for it lets it report an unreachable server before BullMQ starts to retry.
    @Inject(RedisConnection) private readonly redis: RedisConnection | null,
  ) {
    const prefix = env.DATABASE_SCHEMA ? `agentcore-${env.DATABASE_SCHEMA}` : 'agentcore';
    // The version check sends INFO. `RedisConnection` has tried the commands themselves.
    const onRedis = { connection: { ...CLIENT_OPTIONS, url: env.REDIS_URL, skipVersionCheck: true }, prefix };
    const onDatabase = { connection: { connectionString: database.url, migrate: true, max: 2 } };
    this.options = { ...JOB_OPTIONS, ...(redis ? onRedis : onDatabase) };
  }

  openQueue(name: string): Queue {
    const queue = this.asDefault(() => new Queue(name, this.options));
    this.queues.push(queue);
    return queue;
  }

  /** Nest can't give a worker a backend, so ours is the default while `make` runs. Nothing else runs meanwhile. */
  asDefault<T>(make: () => T): T {
    const usual = getDefaultBackendFactory();
    if (this.redis) setDefaultBackendFactory(createRedisBackend);
    else setDefaultBackendFactory(createPostgresBackend);
    try {
      return make();
    } finally {
      setDefaultBackendFactory(usual);
    }
  }

  async closeQueues(): Promise<void> {
    await Promise.all(this.queues.map((queue) => queue.close()));
  }
}
