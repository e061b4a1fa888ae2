import { setImmediate as nextLoopTurn, setTimeout as sleep } from 'node:timers/promises';
import { Semaphore } from './semaphore.js';

/** Work that says `yield` wherever it may be paused. */
export type SlicedWork<Result = void> = Generator<void, Result, void>;

const SLICE_MS = 3;
/** A step that can't be paused may hold the thread for longer. The others then get it for as long. */
const OVERRUN_MS = 25;
const LONGEST_REST_MS = 200;

// A process has one event loop, so it has one line for it: a turn of the loop runs one paused slice.
const eventLoop = new Semaphore({ inAll: 1, forOneUser: 1 });

/** Does one run's long computations on the main thread, a few milliseconds at a time. Short ones never wait. */
export class Slices {
  /** Unset once the event loop has turned. */
  private sliceStartedAt?: number;

  constructor(
    private readonly userId: string,
    private readonly signal: AbortSignal,
  ) {}

  /** Calls with no wait between them share a slice, with all that the caller does in between. */
  async run<Result>(work: SlicedWork<Result>): Promise<Result> {
    for (;;) {
      const startedAt = this.sliceStartedAt ?? this.startSlice();
      if (performance.now() - startedAt > SLICE_MS) await this.pause(startedAt);
      const step = work.next();
      if (step.done) return step.value;
    }
  }

  private startSlice(): number {
    setImmediate(() => (this.sliceStartedAt = undefined));
    this.sliceStartedAt = performance.now();
    return this.sliceStartedAt;
  }

  private async pause(startedAt: number): Promise<void> {
    const heldMs = performance.now() - startedAt;
    const rest = (): Promise<void> => (heldMs > OVERRUN_MS ? sleep(Math.min(heldMs, LONGEST_REST_MS)) : nextLoopTurn());
    await eventLoop.take(this.userId, rest, this.signal);
    this.startSlice();
  }
}
