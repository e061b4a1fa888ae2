import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Config } from '#config';
import { Claims, RunQueue } from '#runs';
import { Log } from '#telemetry';
import { RunDriver } from './run-driver.js';

/** The runs in this worker's hands: at most `WORKER_CONCURRENCY`, and no new ones once it is shutting down. */
@Injectable()
export class RunPool implements OnModuleDestroy {
  private readonly tasks = new Set<Promise<void>>();
  private readonly waitingForRoom: (() => void)[] = [];
  private isClosing = false;

  constructor(
    private readonly claims: Claims,
    private readonly driver: RunDriver,
    private readonly queue: RunQueue,
    private readonly config: Config,
    private readonly log: Log,
  ) {}

  get room(): number {
    return this.isClosing ? 0 : this.config.env.WORKER_CONCURRENCY - this.tasks.size;
  }

  /** Drives the run if it is due. It never rejects: a run that could not be claimed is left to the sweep. */
  async offer(runId: string): Promise<void> {
    while (!this.isClosing && this.room <= 0) await new Promise<void>((resolve) => this.waitingForRoom.push(resolve));
    if (this.isClosing) return this.queue.wake(runId);
    const task = this.claimAndDrive(runId);
    this.tasks.add(task);
    await task;
    this.tasks.delete(task);
    this.waitingForRoom.shift()?.();
  }

  async onModuleDestroy(): Promise<void> {
    this.isClosing = true;
    for (const resume of this.waitingForRoom.splice(0)) resume();
    this.driver.handOverAll();
    await Promise.all(this.tasks);
  }

  private async claimAndDrive(runId: string): Promise<void> {
    try {
      const claimedAt = performance.now();
      const claim = await this.claims.claim(runId, this.config.env.MAX_RUN_ATTEMPTS + 1);
      if (claim) await this.driver.drive(claim, claimedAt);
    } catch (error) {
      this.log.warn('A run is left to the sweep', { run_id: runId, error });
    }
  }
}
