const MAX_CALLS = 200;

export type WaitKind = 'database' | 'redis' | 'outside';

interface Call {
  kind: WaitKind;
  what: string;
  start: number;
  end?: number;
}

/** Runs while at least one call is open, so that calls made side by side count once. */
class Stopwatch {
  private open = 0;
  private since = 0;
  private total = 0;

  move(change: 1 | -1, now: number): void {
    this.total = this.read(now);
    this.since = now;
    this.open += change;
  }

  read(now: number): number {
    return this.total + (this.open ? now - this.since : 0);
  }
}

/** Where one request's time goes. */
export class Profile {
  private readonly startedAt = performance.now();
  private readonly cpuAtStart = process.cpuUsage();
  private readonly loopAtStart = performance.eventLoopUtilization();
  private readonly kinds = { database: new Stopwatch(), redis: new Stopwatch(), outside: new Stopwatch() };
  private readonly anyKind = new Stopwatch();
  private readonly calls: Call[] = [];
  private callCount = 0;

  get elapsedMs(): number {
    return performance.now() - this.startedAt;
  }

  /** Notes that a call begins. The result notes its end. */
  begin(kind: WaitKind, what: string): () => void {
    const call: Call = { kind, what, start: this.elapsedMs };
    if (++this.callCount <= MAX_CALLS) this.calls.push(call);
    const watches = [this.kinds[kind], this.anyKind];
    for (const watch of watches) watch.move(1, call.start);
    return () => {
      call.end = this.elapsedMs;
      for (const watch of watches) watch.move(-1, call.end);
    };
  }

  report(): object {
    const now = this.elapsedMs;
    const { user, system } = process.cpuUsage(this.cpuAtStart);
    return {
      duration_ms: round(now),
      time_ms: {
        ...Object.fromEntries(Object.entries(this.kinds).map(([kind, watch]) => [kind, round(watch.read(now))])),
        other: round(now - this.anyKind.read(now)),
      },
      process: {
        cpu_ms: round((user + system) / 1000),
        event_loop_busy_ms: round(performance.eventLoopUtilization(this.loopAtStart).active),
        memory_bytes: process.memoryUsage.rss(),
      },
      call_count: this.callCount,
      calls: this.calls.map(({ kind, what, start, end = now }) => ({
        kind,
        what,
        start_ms: round(start),
        duration_ms: round(end - start),
      })),
    };
  }
}

function round(ms: number): number {
  return Math.round(ms * 10) / 10;
}
