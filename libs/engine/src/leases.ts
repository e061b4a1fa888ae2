import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Config } from '#config';
import { Repeater } from '#platform';
import { Claims, type OwnedRun, RunLost, RunQueue } from '#runs';
import { Log } from '#telemetry';

/** Keeps this worker's leases alive, and stops the work on any run that is no longer its own. */
@Injectable()
export class Leases implements OnModuleInit, OnApplicationShutdown {
  private readonly held = new Set<OwnedRun>();
  private readonly repeater: Repeater;
  private readonly leaseMs: number;

  constructor(
    private readonly claims: Claims,
    private readonly queue: RunQueue,
    config: Config,
    log: Log,
  ) {
    this.leaseMs = config.env.RUN_LEASE * 1000;
    // At least once a second, since this is also how a cancel is noticed while Redis is down.
    this.repeater = new Repeater('Renewing leases', Math.min(1000, this.leaseMs / 6), () => this.renew(), log);
  }

  async onModuleInit(): Promise<void> {
    await this.queue.onCancel((runId) => {
      for (const run of this.held) if (run.claim.id === runId) run.abort(new RunLost());
    });
    this.repeater.start();
  }

  onApplicationShutdown(): void {
    this.repeater.stop();
  }

  hold(run: OwnedRun): void {
    this.held.add(run);
  }

  drop(run: OwnedRun): void {
    this.held.delete(run);
  }

  /** One statement renews the leases that are a third used, and one checks the rest. Each commit renews too. */
  private async renew(): Promise<void> {
    const held = [...this.held];
    const ageing = held.filter((run) => run.leaseLeftMs < (this.leaseMs * 2) / 3);
    const sentAt = performance.now();
    const renewed = ageing.length ? await this.claims.renew(ageing.map(({ claim }) => claim)) : new Set();
    for (const run of ageing) if (renewed.has(run.claim.id)) run.noteRenewal(sentAt);

    const unsure = held.filter(({ claim }) => !renewed.has(claim.id));
    const stillHeld = unsure.length ? await this.claims.stillHeld(unsure.map(({ claim }) => claim)) : new Set();
    for (const run of unsure) if (!stillHeld.has(run.claim.id)) run.abort(new RunLost());
  }
}
