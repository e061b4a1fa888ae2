import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Config } from '#config';
import { Repeater } from '#platform';
import { Claims } from '#runs';
import { Log } from '#telemetry';
import { Leases } from './leases.js';
import { RunPool } from './run-pool.js';

/** Finds runs that are due and unowned, and takes them up directly, so that recovery needs only PostgreSQL. */
@Injectable()
export class Sweep implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly repeater: Repeater;
  private readonly intervalMs: number;

  constructor(
    private readonly claims: Claims,
    private readonly pool: RunPool,
    private readonly leases: Leases,
    config: Config,
    log: Log,
  ) {
    this.intervalMs = Math.min(1000, (config.env.RUN_LEASE * 1000) / 4);
    this.repeater = new Repeater('Sweeping for unowned runs', this.intervalMs, () => this.sweep(), log);
  }

  onApplicationBootstrap(): void {
    this.repeater.start();
  }

  onModuleDestroy(): void {
    this.repeater.stop();
  }

  private async sweep(): Promise<void> {
    if (this.pool.room <= 0) return;
    const due = await this.claims.due(this.intervalMs / 1000, this.pool.room);
    // Every lease runs out in an outage of PostgreSQL. Workers that outlived it get time to renew theirs.
    if (this.repeater.isFailing) return sleep(2 * this.intervalMs);
    const held = this.leases.heldIds();
    for (const { id, stalls } of due) if (!held.has(id) && this.pool.room > 0) void this.pool.offer(id, stalls);
  }
}
