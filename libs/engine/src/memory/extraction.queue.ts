import { InjectQueue } from '@nestjs/bullmq';
import {
  Injectable,
  type BeforeApplicationShutdown,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
} from '@nestjs/common';
import { type JobsOptions, Queue } from 'bullmq';
import { Config } from '#config';
import { PendingExtractions } from '#memory';
import { Repeater } from '#platform';
import { JobSender } from '#queue';
import { Log } from '#telemetry';

export const EXTRACTION_QUEUE = 'extractions';
const SWEEP_INTERVAL_MS = 15_000;

export interface ExtractionJob {
  userId: string;
}

/** Notes runs for extraction and wakes a worker for them: at once, and again if the job is lost or a try fails. */
@Injectable()
export class ExtractionQueue implements OnApplicationBootstrap, OnModuleDestroy, BeforeApplicationShutdown {
  private readonly send: (job: ExtractionJob, options?: JobsOptions) => void;
  private readonly repeater: Repeater;
  private readonly isEnabled: boolean;
  private readonly noting = new Set<Promise<void>>();

  constructor(
    @InjectQueue(EXTRACTION_QUEUE) queue: Queue,
    sender: JobSender,
    private readonly pending: PendingExtractions,
    config: Config,
    private readonly log: Log,
  ) {
    this.send = sender.to<ExtractionJob>(queue);
    this.repeater = new Repeater('Sweeping for extractions', SWEEP_INTERVAL_MS, () => this.sweep(), log);
    this.isEnabled = config.extractsMemories;
  }

  onApplicationBootstrap(): void {
    if (this.isEnabled) this.repeater.start();
  }

  onModuleDestroy(): void {
    this.repeater.stop();
  }

  /** Runs that end during a shutdown are noted before the database closes. */
  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all(this.noting);
  }

  /** Never waits and never throws. */
  afterRun({ id, user_id }: { id: string; user_id: string }): void {
    if (!this.isEnabled) return;
    const noted: Promise<void> = this.pending
      .add(user_id, id)
      .then(() => this.send({ userId: user_id }))
      .catch((error: unknown) => this.log.warn('A run could not be noted for extraction', { run_id: id, error }))
      .finally(() => this.noting.delete(noted));
    this.noting.add(noted);
  }

  async sweep(): Promise<void> {
    for (const userId of await this.pending.dueUsers()) this.send({ userId }, { jobId: userId });
    await this.pending.expireDeletions();
  }
}
