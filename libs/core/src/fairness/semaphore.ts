interface Line {
  running: number;
  /** Each starts one task. Oldest first. */
  waiting: Set<() => void>;
}

/** Shares something scarce. Users take turns, so a user with many tasks waits behind their own. */
export class Semaphore {
  /** In the order in which users are served. A user with no task has no line. */
  private readonly lines = new Map<string, Line>();
  private running = 0;

  /** How many tasks may run at once. */
  constructor(private readonly most: { inAll: number; forOneUser: number }) {}

  /** Runs the task in its turn. If `signal` aborts before then, the task is dropped and this throws the reason. */
  async take<T>(userId: string, task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted();
    const line = this.lines.get(userId) ?? { running: 0, waiting: new Set() };
    this.lines.set(userId, line);
    const hasTurn = await this.waitIn(line, signal);
    try {
      signal?.throwIfAborted();
      return await task();
    } finally {
      if (hasTurn) {
        line.running -= 1;
        this.running -= 1;
        this.moveToBack(userId, line);
      }
      const isIdle = !line.running && !line.waiting.size;
      if (isIdle && this.lines.get(userId) === line) this.lines.delete(userId);
      this.startNext();
    }
  }

  private waitIn(line: Line, signal?: AbortSignal): Promise<boolean> {
    return new Promise((resolve) => {
      const leave = (): void => {
        line.waiting.delete(start);
        resolve(false);
      };
      const start = (): void => {
        signal?.removeEventListener('abort', leave);
        resolve(true);
      };
      signal?.addEventListener('abort', leave, { once: true });
      line.waiting.add(start);
      this.startIfRoom(line);
    });
  }

  private startNext(): void {
    for (const line of this.lines.values()) if (this.startIfRoom(line)) return;
  }

  private startIfRoom(line: Line): boolean {
    const [start] = line.waiting;
    if (!start || this.running >= this.most.inAll || line.running >= this.most.forOneUser) return false;
    line.waiting.delete(start);
    line.running += 1;
    this.running += 1;
    start();
    return true;
  }

  private moveToBack(userId: string, line: Line): void {
    this.lines.delete(userId);
    this.lines.set(userId, line);
  }
}
