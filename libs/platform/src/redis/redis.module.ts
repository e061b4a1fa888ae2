import { Global, Module } from '@nestjs/common';
import { Config } from '#config';
import { Log } from '#telemetry';
import { Cache, LocalCache, RedisCache } from './cache.js';
import { Channels, RedisChannels } from './channels.js';
import { RateCounters } from './rate-counters.js';
import { RedisConnection } from './redis-connection.js';

/** With no `REDIS_URL`, `RedisConnection` is null and the rest live in this process's memory. */
@Global()
@Module({
  providers: [
    RateCounters,
    {
      provide: RedisConnection,
      inject: [Config, Log],
      useFactory: async ({ env }: Config, log: Log): Promise<RedisConnection | null> =>
        env.REDIS_URL ? RedisConnection.open(env.REDIS_URL, log) : null,
    },
    {
      provide: Cache,
      inject: [RedisConnection],
      useFactory: (redis: RedisConnection | null): Cache => (redis ? new RedisCache(redis.commands) : new LocalCache()),
    },
    {
      provide: Channels,
      inject: [RedisConnection],
      useFactory: (redis: RedisConnection | null): Channels => (redis ? new RedisChannels(redis) : new Channels()),
    },
  ],
  exports: [RedisConnection, Cache, Channels, RateCounters],
})
export class RedisModule {}
