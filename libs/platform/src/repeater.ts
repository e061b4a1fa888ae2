import type { Log } from '#telemetry';

/** Repeats a task, one at a time. It outlives failures, and reports only the first of a series. */
export class Repeater {
  /** Whether the last try failed. */
  isFailing = false;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly name: string,
    private readonly intervalMs: number,
    private readonly task: () => Promise<void>,
    private readonly log: Log,
  ) {}

  start(): void {
    this.timer = setTimeout(() => void this.runOnce(), this.intervalMs);
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private async runOnce(): Promise<void> {
    try {
      await this.task();
      this.isFailing = false;
    } catch (error) {
      if (this.timer && !this.isFailing) this.log.warn(`${this.name} failed, and will be tried again`, { error });
      this.isFailing = true;
    }
    this.timer?.refresh();
  }
}
