import { unlessAborted } from './unless-aborted.js';

interface Waiter {
  signal?: AbortSignal;
  start(): void;
}

/** Shares something scarce among users. Each has one task going at a time, and then goes to the back of the line. */
export class FairQueue {
  /** In the order of their turns. */
  private readonly waiting = new Map<string, Waiter[]>();
  private readonly served = new Set<string>();

  /** `capacity` is how many users are served at once. */
  constructor(private readonly capacity: number) {}

  /** Once `signal` aborts, the caller waits no longer, and a task that has not begun never does. */
  run<T>(userId: string, task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const turn = new Promise<void>((start) => {
      const line = this.waiting.get(userId) ?? [];
      line.push({ signal, start });
      this.waiting.set(userId, line);
    });
    const result = turn.then(task).finally(() => this.endTurn(userId));
    this.startTurns();
    return signal ? unlessAborted(result, signal) : result;
  }

  private endTurn(userId: string): void {
    this.served.delete(userId);
    const line = this.waiting.get(userId);
    this.waiting.delete(userId);
    if (line) this.waiting.set(userId, line);
    this.startTurns();
  }

  private startTurns(): void {
    for (const [userId, line] of this.waiting) {
      if (this.served.size >= this.capacity) return;
      if (this.served.has(userId)) continue;
      while (line[0]?.signal?.aborted) line.shift();
      const next = line.shift();
      if (!line.length) this.waiting.delete(userId);
      if (!next) continue;
      this.served.add(userId);
      next.start();
    }
  }
}
