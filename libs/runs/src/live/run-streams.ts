import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { isOutage } from '#database';
import { Channels } from '#platform';
import { RunReader, type RunState, type StepsRead } from '../run-reader.js';
import { endingStatus, type RunStatus } from '../step.types.js';
import { DeltaLog } from './delta-log.js';
import { follows, type Frame, frameId, isAfter, type Position } from './frame.js';
import { interleave } from './interleave.js';
import { channelOf } from './live-feed.js';
import { Watch } from './watch.js';

export const DONE_ID = 'done';
const TICK_MS = 1000;
const HEARTBEAT_TICKS = 10;

export type StreamEvent =
  (Frame & { id: string }) | { event: 'done'; id: string; data: { status: RunStatus } } | { event: 'heartbeat' };

const done = (status: RunStatus): StreamEvent => ({ event: 'done', id: DONE_ID, data: { status } });

/** Replays runs and then follows them live. The reader sets the pace, and memory stays bounded whatever that is. */
@Injectable()
export class RunStreams implements OnModuleDestroy {
  private readonly watches = new Set<Watch>();
  private readonly timer = setInterval(() => void this.tick(), TICK_MS).unref();
  private isClosing = false;

  constructor(
    private readonly reader: RunReader,
    private readonly deltas: DeltaLog,
    private readonly channels: Channels,
  ) {}

  /** Exactly what follows `from`, ending with `done`. It stops short on `signal` and when the process closes. */
  async *follow(run: RunState, from: Position, signal: AbortSignal): AsyncGenerator<StreamEvent, void, void> {
    if (run.completed_at && from.seq >= run.step_count) return yield done(run.status);
    const watch = new Watch(run.id, from);
    this.watches.add(watch);
    signal.addEventListener('abort', watch.wake);
    try {
      // Listening before reading is why a late subscriber misses nothing: a frame is in the stores or yet to come.
      if (!run.completed_at) await this.channels.subscribe(channelOf(run.id), watch.receive);
      while (!signal.aborted && !this.isClosing) {
        const frames = watch.isBehind ? await this.readStored(run, watch, signal) : this.readAnnounced(watch);
        for (const frame of frames ?? []) {
          if (!follows(frame, watch.position)) continue;
          watch.position = frame;
          watch.quietTicks = 0;
          yield { ...frame, id: frameId(frame) };
          const status = endingStatus(frame.event);
          if (status) return yield done(status);
        }
        if (frames) continue;
        if (watch.isGone) return yield done('cancelled');
        if (watch.quietTicks < HEARTBEAT_TICKS) await watch.sleep();
        else {
          watch.quietTicks = 1;
          yield { event: 'heartbeat' };
        }
      }
    } finally {
      signal.removeEventListener('abort', watch.wake);
      this.watches.delete(watch);
      if (!run.completed_at) this.channels.unsubscribe(channelOf(run.id), watch.receive);
    }
  }

  /** Ends every stream without `done`, so that clients reconnect to another process. */
  onModuleDestroy(): void {
    this.isClosing = true;
    clearInterval(this.timer);
    for (const watch of this.watches) watch.wake();
  }

  /** The next announcement's frames, or undefined if there is none. */
  private readAnnounced(watch: Watch): Frame[] | undefined {
    const announcement = watch.next();
    if (!announcement) return undefined;
    const [first] = announcement.frames as [Frame];
    const after = announcement.after ?? { seq: first.seq - 1, n: 0 };
    if (!isAfter(after, watch.position)) return announcement.frames;
    watch.isBehind = true;
    return [];
  }

  private async readStored(run: RunState, watch: Watch, signal: AbortSignal): Promise<Frame[] | undefined> {
    watch.isBehind = false;
    const { runId, position } = watch;
    // Steps first: a delta is sent before the step that follows it is stored.
    const read = (): Promise<StepsRead> => this.reader.readSteps(runId, position.seq);
    const stored = await this.reader.inTurn(run.user_id, read, signal).catch((error: unknown) => {
      if (!signal.aborted && !isOutage(error)) throw error;
    });
    // The tick finds the watch behind once PostgreSQL is back.
    if (!stored) return [];
    const { frames, hasMore, overtakingSeq } = interleave(position, stored, await this.deltas.read(runId, position));
    if (overtakingSeq && overtakingSeq !== watch.heldBack) {
      // Its deltas are announced in a moment. If they are lost, the tick comes back for the step.
      watch.heldBack = overtakingSeq;
      return frames.filter(({ seq }) => seq < overtakingSeq);
    }
    watch.isBehind ||= hasMore;
    return frames;
  }

  /** Finds what was never announced, because Redis is down or a worker died, with one query for all quiet streams. */
  private async tick(): Promise<void> {
    const quiet = [...this.watches].filter((watch) => watch.quietTicks++ > 0);
    if (!quiet.length) return;
    const counts = await this.reader.stepCounts(quiet.map(({ runId }) => runId)).catch(() => undefined);
    for (const watch of quiet) {
      watch.isGone = counts?.has(watch.runId) === false;
      watch.isBehind ||= (counts?.get(watch.runId) ?? 0) > watch.position.seq;
      if (watch.isGone || watch.isBehind || watch.quietTicks >= HEARTBEAT_TICKS) watch.wake();
    }
  }
}
