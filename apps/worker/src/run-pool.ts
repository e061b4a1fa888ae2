import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Config } from '#config';
import { Claims, type OwnedRun, OwnedRuns, RunQueue } from '#runs';
import { Log } from '#telemetry';
import { RunDriver } from './run-driver.js';

/** How many of a run's last attempts are made on probation. */
const PROBATION_ATTEMPTS = 2;

/**
 * The runs in this worker's hands: at most `WORKER_CONCURRENCY`, and no new ones once it is shutting down.
 *
 * A run that kills its worker stalls every run beside it, and nothing shows which one did it. So a run that is
 * near its last attempt goes on probation, where a worker has only one at a time, and only the culprit runs out.
 */
@Injectable()
export class RunPool implements OnModuleDestroy {
  private readonly tasks = new Set<Promise<void>>();
  private readonly waitingForRoom: (() => void)[] = [];
  private probation?: { run?: OwnedRun };
  private isClosing = false;

  constructor(
    private readonly claims: Claims,
    private readonly owned: OwnedRuns,
    private readonly driver: RunDriver,
    private readonly queue: RunQueue,
    private readonly config: Config,
    private readonly log: Log,
  ) {}

  get room(): number {
    return this.isClosing ? 0 : this.config.env.WORKER_CONCURRENCY - this.tasks.size;
  }

  /** Drives the run if it is due. It never rejects: a run that could not be claimed is left to the sweep. */
  async offer(runId: string, stalls = 0): Promise<void> {
    while (!this.isClosing && this.room <= 0) await new Promise<void>((resolve) => this.waitingForRoom.push(resolve));
    if (this.isClosing) return this.queue.wake(runId);
    const task = this.claimAndDrive(runId, stalls);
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

  private async claimAndDrive(runId: string, stalls: number): Promise<void> {
    const { MAX_RUN_ATTEMPTS } = this.config.env;
    const suspectAt = Math.max(0, MAX_RUN_ATTEMPTS - PROBATION_ATTEMPTS);
    const isProbationFree = !this.probation || this.probation.run?.hasProgressed;
    const probation: typeof this.probation = stalls >= suspectAt && isProbationFree ? (this.probation = {}) : undefined;
    try {
      const claimedAt = performance.now();
      const claim = await this.claims.claim(runId, probation ? null : suspectAt);
      if (!claim) return;
      const run = await this.owned.open(claim, claimedAt);
      if (probation && claim.stalls > suspectAt) probation.run = run;
      else if (this.probation === probation) this.probation = undefined;
      await this.driver.drive(run);
    } catch (error) {
      this.log.warn('A run is left to the sweep', { run_id: runId, error });
    } finally {
      if (this.probation === probation) this.probation = undefined;
    }
  }
}
