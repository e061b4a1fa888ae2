import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { Refusal } from '#core';
import { Database } from '#database';
import { RedisConnection } from './redis/redis-connection.js';

const PATIENCE_MS = 2000;

@Injectable()
export class Health {
  constructor(
    private readonly database: Database,
    @Inject(RedisConnection) private readonly redis: RedisConnection | null,
  ) {}

  /** Throws a refusal that names each store that is down. */
  async check(): Promise<{ status: 'ok' }> {
    const [postgres, redis] = await Promise.all([
      answers(this.database.query('SELECT 1')),
      answers(this.redis?.commands.ping()),
    ]);
    const down = [...(postgres ? [] : ['PostgreSQL']), ...(redis ? [] : ['Redis'])];
    if (!down.length) return { status: 'ok' };
    throw new Refusal('unavailable', 'store_unavailable', `Can't reach ${down.join(' or ')}.`, {
      down: down.map((name) => name.toLowerCase()),
    });
  }
}

function answers(probe: Promise<unknown> | undefined): Promise<boolean> {
  const answered = Promise.resolve(probe).then(
    () => true,
    () => false,
  );
  return Promise.race([answered, sleep(PATIENCE_MS, false, { ref: false })]);
}
