import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { LiveFeed } from '../live/live-feed.js';
import { RunQueue } from '../run-queue.js';
import { RunReader } from '../run-reader.js';
import { type Claim, Claims } from './claims.js';
import { JournalWriter } from './journal-writer.js';
import { type JournalServices, OwnedRun } from './owned-run.js';

/** Opens the journals of claimed runs. */
@Injectable()
export class OwnedRuns {
  private readonly services: JournalServices;

  constructor(
    private readonly reader: RunReader,
    claims: Claims,
    writer: JournalWriter,
    feed: LiveFeed,
    queue: RunQueue,
    config: Config,
  ) {
    this.services = { claims, writer, feed, queue, leaseMs: config.env.RUN_LEASE * 1000 };
  }

  async open(claim: Claim, claimedAt: number): Promise<OwnedRun> {
    const steps = claim.step_count ? await this.reader.journal(claim.id, claim.step_count) : [];
    return new OwnedRun(claim, steps, claimedAt, this.services);
  }
}
