import { AsyncResource } from 'node:async_hooks';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Config } from '#config';
import { type Claim, Claims, OwnedRuns, RunQueue } from '#runs';
import { Log } from '#telemetry';
import { Peers } from './peers.js';
import { Probation } from './probation.js';
import { RunDriver } from './run-driver.js';

/**
 * The runs in this worker's hands: at most `WORKER_CONCURRENCY`, and no new ones once it is shutting down.
 *
 * While there is room, runs start as their jobs come. Once it is full the pool is contended: jobs wait, and the
 * sweep hands out each slot fairly, until it finds too few runs to fill them.
 */
@Injectable()
export class RunPool implements OnApplicationBootstrap, OnModuleDestroy {
  isContended = false;
  /** Called when a slot of a contended pool comes free. */
  onRoom?: () => void;

  private readonly tasks = new Map<string, Promise<boolean>>();
  private readonly waitingJobs: (() => void)[] = [];
  private readonly probation: Probation;
  private isClosing = false;

  constructor(
    private readonly claims: Claims,
    private readonly owned: OwnedRuns,
    private readonly driver: RunDriver,
    private readonly queue: RunQueue,
    private readonly peers: Peers,
    private readonly config: Config,
    private readonly log: Log,
  ) {
    this.probation = new Probation(config.env.MAX_RUN_ATTEMPTS);
  }

  onApplicationBootstrap(): void {
    this.queue.register({
      isFreeFor: (runId) => this.isFreeFor(runId),
      // Bound, so that a run is no part of the request that happened to wake it.
      take: AsyncResource.bind((runId: string, claim?: Promise<Claim | undefined>) => void this.start(runId, 0, claim)),
    });
  }

  get room(): number {
    return this.isClosing ? 0 : this.config.env.WORKER_CONCURRENCY - this.tasks.size;
  }

  has(runId: string): boolean {
    return this.tasks.has(runId);
  }

  /** A job's run. It may still be leaving this worker, as when it was approved the moment that it parked. */
  async offer(runId: string): Promise<void> {
    while (!this.isClosing && (this.isContended || this.has(runId))) {
      await (this.tasks.get(runId) ?? new Promise<void>((resolve) => this.waitingJobs.push(resolve)));
    }
    if (this.isClosing) this.queue.wake(runId);
    else await this.start(runId, 0);
  }

  /** Drives the run if it is due, and says whether it was. It needs room, and never rejects. */
  start(runId: string, stalls: number, given?: Promise<Claim | undefined>): Promise<boolean> {
    const task = this.claimAndDrive(runId, stalls, given).finally(() => {
      this.tasks.delete(runId);
      if (this.isContended) this.onRoom?.();
    });
    this.tasks.set(runId, task);
    this.isContended ||= this.room <= 0;
    return task;
  }

  endContention(): void {
    this.isContended = false;
    for (const resume of this.waitingJobs.splice(0)) resume();
  }

  async onModuleDestroy(): Promise<void> {
    this.isClosing = true;
    this.endContention();
    this.driver.handOverAll();
    await Promise.all(this.tasks.values());
  }

  /** The queue is for sharing work. A worker that is idle, or the only one, would just get its own job back. */
  private isFreeFor(runId: string): boolean {
    return !this.isContended && this.room > 0 && !this.has(runId) && (!this.tasks.size || !this.peers.areAny);
  }

  private async claimAndDrive(runId: string, stalls: number, given?: Promise<Claim | undefined>): Promise<boolean> {
    try {
      const claimedAt = performance.now();
      const claim = (await given) ?? (await this.claims.claim(runId, this.probation.enter(runId, stalls)));
      if (!claim) return false;
      const run = await this.owned.open(claim, claimedAt);
      this.probation.confirm(run);
      await this.driver.drive(run);
      return true;
    } catch (error) {
      this.log.warn('A run is left to the sweep', { run_id: runId, error });
      return false;
    } finally {
      this.probation.leave(runId);
    }
  }
}
