import { setTimeout as sleep } from 'node:timers/promises';
import { createRedisBackendFactory, RedisQueueBackend } from 'bullmq';

const PAUSE_MS = 1000;

/** When Redis refuses to give a job, as a replica or a full server does, BullMQ would ask again at once, for good. */
class PausingBackend extends RedisQueueBackend {
  override async moveToActive(token: string, name?: string): ReturnType<RedisQueueBackend['moveToActive']> {
    try {
      return await super.moveToActive(token, name);
    } catch (error) {
      await sleep(PAUSE_MS, undefined, { ref: false });
      throw error;
    }
  }
}

export const createRedisBackend = createRedisBackendFactory({ Backend: PausingBackend });
