import type { Log } from '#telemetry';

/** Repeats a task, one at a time. It outlives failures, and reports only the first of a series. */
export class Repeater {
  /** Whether the last try failed. */
  isFailing = false;
  private timer?: NodeJS.Timeout;
  private isRunning = false;
  private isHurried = false;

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

  /** Runs the task again as soon as it can, unless it is failing. */
  hurry(): void {
    if (this.isHurried || this.isFailing) return;
    this.isHurried = true;
    setImmediate(() => void this.runOnce());
  }

  private async runOnce(): Promise<void> {
    if (this.isRunning || !this.timer) return;
    this.isRunning = true;
    this.isHurried = false;
    try {
      await this.task();
      this.isFailing = false;
    } catch (error) {
      if (this.timer && !this.isFailing) this.log.warn(`${this.name} failed, and will be tried again`, { error });
      this.isFailing = true;
    }
    this.isRunning = false;
    this.timer?.refresh();
    if (this.isHurried) setImmediate(() => void this.runOnce());
  }
}
