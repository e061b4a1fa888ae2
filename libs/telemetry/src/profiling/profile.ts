const MAX_CALLS = 200;

/** A moment in which several calls are open counts for the first of these, since a later kind makes earlier ones. */
const KINDS = ['database', 'redis', 'outside', 'password', 'run'] as const;

export type WaitKind = (typeof KINDS)[number];

interface Call {
  kind: WaitKind;
  what: string;
  start: number;
  end?: number;
}

/** Where one request's time goes. Each moment is counted once. */
export class Profile {
  private readonly startedAt = performance.now();
  private readonly cpuAtStart = process.cpuUsage();
  private readonly loopAtStart = performance.eventLoopUtilization();
  private readonly open = zeros();
  private readonly spent = { ...zeros(), other: 0 };
  private countedUpTo = 0;
  private readonly calls: Call[] = [];
  private callCount = 0;

  get elapsedMs(): number {
    return performance.now() - this.startedAt;
  }

  /** Notes that a call begins. The result notes its end. */
  begin(kind: WaitKind, what: string): () => void {
    const call: Call = { kind, what, start: this.countUpToNow() };
    if (++this.callCount <= MAX_CALLS) this.calls.push(call);
    this.open[kind] += 1;
    return () => {
      call.end = this.countUpToNow();
      this.open[kind] -= 1;
    };
  }

  report(): object {
    const now = this.countUpToNow();
    const { user, system } = process.cpuUsage(this.cpuAtStart);
    return {
      duration_ms: round(now),
      time_ms: Object.fromEntries(Object.entries(this.spent).map(([kind, ms]) => [kind, round(ms)])),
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

  private countUpToNow(): number {
    const now = this.elapsedMs;
    this.spent[KINDS.find((kind) => this.open[kind]) ?? 'other'] += now - this.countedUpTo;
    return (this.countedUpTo = now);
  }
}

function zeros(): Record<WaitKind, number> {
  return Object.fromEntries(KINDS.map((kind) => [kind, 0])) as Record<WaitKind, number>;
}

function round(ms: number): number {
  return Math.round(ms * 10) / 10;
}
