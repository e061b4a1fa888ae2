import { Inject, Injectable } from '@nestjs/common';
import { RateLimiterMemory, RateLimiterRedis, type RateLimiterRes } from 'rate-limiter-flexible';
import { Config } from '#config';
import { RedisConnection } from './redis-connection.js';

// The limiters only count. Each caller brings its own limit.
const COUNT_A_MINUTE = { duration: 60, points: Number.MAX_SAFE_INTEGER };

/** Counts in Redis, for all processes, and in this process too, so that limits hold from the moment Redis fails. */
@Injectable()
export class RateCounters {
  private readonly local = new RateLimiterMemory(COUNT_A_MINUTE);
  private readonly shared?: RateLimiterRedis;

  constructor(@Inject(RedisConnection) redis: RedisConnection | null, { env }: Config) {
    const keyPrefix = env.DATABASE_SCHEMA ? `rate-${env.DATABASE_SCHEMA}` : 'rate';
    if (redis) this.shared = new RateLimiterRedis({ ...COUNT_A_MINUTE, keyPrefix, storeClient: redis.commands });
  }

  /** Counts one request. Gives the seconds to wait if that is over `limit` for this minute, and otherwise 0. */
  async take(key: string, limit: number): Promise<number> {
    const local = await this.local.consume(key);
    const { consumedPoints, msBeforeNext }: RateLimiterRes =
      (await this.shared?.consume(key).catch(() => undefined)) ?? local;
    return consumedPoints > limit ? Math.max(1, Math.ceil(msBeforeNext / 1000)) : 0;
  }
}
