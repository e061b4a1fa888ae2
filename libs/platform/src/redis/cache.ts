import type { Redis } from 'ioredis';
import { LRUCache } from 'lru-cache';

/** JSON that can be rebuilt from PostgreSQL. Nothing here fails: an outage is a miss, and a write may be lost. */
export abstract class Cache {
  abstract get<T>(key: string): Promise<T | undefined>;
  abstract set(key: string, value: unknown, seconds: number): Promise<void>;
  abstract delete(key: string): Promise<void>;
}

const miss = (): undefined => undefined;

export class RedisCache implements Cache {
  constructor(private readonly redis: Redis) {}

  get<T>(key: string): Promise<T | undefined> {
    return this.redis
      .get(key)
      .then((text) => (text === null ? undefined : (JSON.parse(text) as T)))
      .catch(miss);
  }

  async set(key: string, value: unknown, seconds: number): Promise<void> {
    if (seconds > 0) await this.redis.set(key, JSON.stringify(value), 'PX', Math.ceil(seconds * 1000)).catch(miss);
  }

  async delete(key: string): Promise<void> {
    await this.redis.del(key).catch(miss);
  }
}

export class LocalCache implements Cache {
  private readonly entries = new LRUCache<string, string>({
    maxSize: 32_000_000,
    sizeCalculation: (text, key) => text.length + key.length,
  });

  get<T>(key: string): Promise<T | undefined> {
    const text = this.entries.get(key);
    return Promise.resolve(text === undefined ? undefined : (JSON.parse(text) as T));
  }

  set(key: string, value: unknown, seconds: number): Promise<void> {
    if (seconds > 0) this.entries.set(key, JSON.stringify(value), { ttl: Math.ceil(seconds * 1000) });
    return Promise.resolve();
  }

  delete(key: string): Promise<void> {
    this.entries.delete(key);
    return Promise.resolve();
  }
}
