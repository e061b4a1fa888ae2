import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Config } from '#config';
import { Repeater } from '#platform';
import { Claims } from '#runs';
import { Log } from '#telemetry';
import { RunPool } from './run-pool.js';

/** Finds runs that are due and unowned, and takes them up directly, so that recovery needs only PostgreSQL. */
@Injectable()
export class Sweep implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly repeater: Repeater;
  private readonly intervalMs: number;
  /** Runs that could not be claimed. They are not tried again before the next interval. */
  private readonly passedOver = new Set<string>();
  private passedOverAt = 0;

  constructor(
    private readonly claims: Claims,
    private readonly pool: RunPool,
    config: Config,
    log: Log,
  ) {
    this.intervalMs = Math.min(1000, (config.env.RUN_LEASE * 1000) / 4);
    this.repeater = new Repeater('Sweeping for unowned runs', this.intervalMs, () => this.sweep(), log);
    pool.onRoom = (): void => this.repeater.hurry();
  }

  onApplicationBootstrap(): void {
    this.repeater.start();
  }

  onModuleDestroy(): void {
    this.repeater.stop();
  }

  private async sweep(): Promise<void> {
    const { pool, passedOver } = this;
    if (pool.room <= 0) return;
    if (performance.now() - this.passedOverAt >= this.intervalMs) {
      passedOver.clear();
      this.passedOverAt = performance.now();
    }
    const limit = pool.room + passedOver.size;
    const due = await this.claims.due(pool.isContended ? 0 : this.intervalMs / 1000, limit);
    // Every lease runs out in an outage of PostgreSQL. Workers that outlived it get time to renew theirs.
    if (this.repeater.isFailing) return sleep(2 * this.intervalMs);
    for (const { id, stalls } of due) {
      if (pool.has(id) || passedOver.has(id) || pool.room <= 0) continue;
      void pool.start(id, stalls).then((wasClaimed) => wasClaimed || passedOver.add(id));
    }
    if (pool.room > 0 && due.length < limit) pool.endContention();
  }
}
