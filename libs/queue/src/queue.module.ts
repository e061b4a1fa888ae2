import { BullModule, type BullRootModuleOptions } from '@nestjs/bullmq';
import { type DynamicModule, Global, Module } from '@nestjs/common';
import { createPostgresBackend, setDefaultBackendFactory } from 'bullmq';
import { Config } from '#config';
import { DatabaseAccess } from '#database';
import { CLIENT_OPTIONS, RedisConnection } from '#redis';
import { JobSender } from './job-sender.js';
import { createRedisBackend } from './redis-backend.js';

function queueOptions({ env }: Config, database: DatabaseAccess): BullRootModuleOptions {
  if (env.REDIS_URL) setDefaultBackendFactory(createRedisBackend);
  else setDefaultBackendFactory(createPostgresBackend);
  // The version check sends INFO. `RedisConnection` has tried the commands themselves.
  const connection = env.REDIS_URL
    ? { ...CLIENT_OPTIONS, url: env.REDIS_URL, skipVersionCheck: true }
    : { connectionString: database.url, migrate: true, max: 2 };
  return {
    connection,
    defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
    streams: { events: { maxLen: 100 } },
  };
}

/** BullMQ on Redis, or on the embedded database when there is no Redis. */
@Global()
@Module({
  providers: [JobSender],
  exports: [JobSender],
})
export class QueueModule {
  /**
   * Each queue gets its own options. Shared ones are optional to Nest, so a start that fails midway would leave a
   * queue with BullMQ's default, a Redis on localhost.
   */
  static named(...names: string[]): DynamicModule {
    // Waiting for RedisConnection lets it report an unreachable server before BullMQ starts to retry.
    const inject = [Config, DatabaseAccess, RedisConnection];
    return BullModule.registerQueueAsync(...names.map((name) => ({ name, inject, useFactory: queueOptions })));
  }
}
