import { LRUCache } from 'lru-cache';
import type { RedisConnection } from '#platform';
import { type Frame, frameId, isAfter, type Position } from './frame.js';

export const DELTAS_PER_READ = 200;
export const KEEP_UNFINISHED_SECONDS = 24 * 60 * 60;
const KEEP_ENDED_SECONDS = 11 * 60;

/** Keeps deltas for replay. Nothing here fails: during an outage deltas are lost, and their steps are not. */
export abstract class DeltaLog {
  abstract append(runId: string, frames: Frame[]): void;
  /** Up to `DELTAS_PER_READ` deltas after a position, in order, or undefined during an outage. */
  abstract read(runId: string, after: Position): Promise<Frame[] | undefined>;
  /** The run has ended, so its deltas may go soon. */
  abstract retire(runId: string): void;
  /** Removes the runs' deltas now, and refuses any that a worker has yet to send. */
  abstract discard(runIds: string[]): Promise<void>;
}

const keyOf = (runId: string): string => `run:${runId}:deltas`;
const lost = (): void => undefined;

/** A Redis Stream whose ids are the frames' own, so it refuses a fenced worker's late deltas by itself. */
export class RedisDeltaLog implements DeltaLog {
  constructor(private readonly redis: RedisConnection) {}

  append(runId: string, frames: Frame[]): void {
    const { batch } = this.redis;
    for (const frame of frames) batch.xadd(keyOf(runId), frameId(frame), 'frame', JSON.stringify(frame)).catch(lost);
    batch.expire(keyOf(runId), KEEP_UNFINISHED_SECONDS).catch(lost);
  }

  async read(runId: string, { seq, n }: Position): Promise<Frame[] | undefined> {
    const entries = await this.redis.commands
      .xrange(keyOf(runId), frameId({ seq, n: n + 1 }), '+', 'COUNT', DELTAS_PER_READ)
      .catch(() => undefined);
    return entries?.map(([, fields]) => JSON.parse(fields[1] as string) as Frame);
  }

  retire(runId: string): void {
    this.redis.batch.expire(keyOf(runId), KEEP_ENDED_SECONDS).catch(lost);
  }

  /** An empty string takes the stream's place, and nothing can be appended to that. */
  async discard(runIds: string[]): Promise<void> {
    await Promise.all(
      runIds.map((runId) => this.redis.batch.set(keyOf(runId), '', 'EX', KEEP_ENDED_SECONDS).catch(lost)),
    );
  }
}

const LOCAL_BYTES = 128_000_000;
const BYTES_PER_FRAME = 200;

export class LocalDeltaLog implements DeltaLog {
  private readonly runs = new LRUCache<string, { frames: Frame[]; size: number; isDiscarded?: true }>({
    maxSize: LOCAL_BYTES,
    sizeCalculation: ({ size }) => size,
    ttl: KEEP_UNFINISHED_SECONDS * 1000,
  });

  append(runId: string, added: Frame[]): void {
    const { frames, size, isDiscarded } = this.runs.get(runId) ?? { frames: [], size: 0 };
    if (isDiscarded) return;
    frames.push(...added);
    this.runs.set(runId, { frames, size: size + added.length * BYTES_PER_FRAME + JSON.stringify(added).length });
  }

  read(runId: string, after: Position): Promise<Frame[]> {
    const frames = this.runs.get(runId)?.frames ?? [];
    const first = frames.findIndex((frame) => isAfter(frame, after));
    return Promise.resolve(first < 0 ? [] : frames.slice(first, first + DELTAS_PER_READ));
  }

  retire(runId: string): void {
    const kept = this.runs.get(runId);
    if (kept) this.runs.set(runId, kept, { ttl: KEEP_ENDED_SECONDS * 1000 });
  }

  discard(runIds: string[]): Promise<void> {
    for (const runId of runIds) this.runs.set(runId, { frames: [], size: BYTES_PER_FRAME, isDiscarded: true });
    return Promise.resolve();
  }
}
