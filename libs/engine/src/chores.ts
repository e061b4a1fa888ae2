import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Profiles } from '#auth';
import { Deliveries, Scheduler } from '#automation';
import { Config } from '#config';
import { FileCleanup } from '#files';
import { OlderDocuments, PassageBackfill } from '#knowledge';
import { EmbeddingBackfill, Extractor } from '#memory';
import { Repeater } from '#platform';
import { Waits } from '#runs';
import { Retention, RightOfWay, Visitors } from '#sessions';
import { Log } from '#telemetry';

const DAY_SECONDS = 24 * 60 * 60;
const LONGEST_RETENTION_INTERVAL_SECONDS = 60;

/** What every worker does by the clock. Each chore is safe to run in several at once. */
@Injectable()
export class Chores implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly repeaters: Repeater[] = [];
  private readonly shutdown = new AbortController();

  constructor(
    private readonly waits: Waits,
    private readonly rightOfWay: RightOfWay,
    private readonly scheduler: Scheduler,
    private readonly backfill: EmbeddingBackfill,
    private readonly passages: PassageBackfill,
    private readonly olderDocuments: OlderDocuments,
    private readonly extractor: Extractor,
    private readonly deliveries: Deliveries,
    private readonly retention: Retention,
    private readonly visitors: Visitors,
    private readonly files: FileCleanup,
    private readonly profiles: Profiles,
    private readonly config: Config,
    private readonly log: Log,
  ) {}

  onApplicationBootstrap(): void {
    const { signal } = this.shutdown;
    this.every(1, 'Ending waits that have timed out', () => this.waits.expire(signal));
    this.every(1, 'Cancelling runs that hold up a chat', () => this.rightOfWay.giveToQueued());
    this.every(0.5, 'Firing schedules', () => this.scheduler.fireDue(signal));
    this.every(5, 'Embedding memories', () => this.backfill.catchUp(signal));
    this.every(5, 'Embedding passages', () => this.passages.catchUp(signal));
    this.every(60, "Migrating an older release's documents", () => this.olderDocuments.migrate(signal)).hurry();
    this.every(15, "Dropping deleted memories' notes", () => this.extractor.expireDeletions());
    this.every(60, 'Dropping old webhook deliveries', () => this.deliveries.dropOld(signal));
    this.every(60, 'Readdressing webhook deliveries', () => this.deliveries.readdress()).hurry();
    this.every(600, "Dropping expired tokens' profiles", () => this.profiles.dropExpired());
    this.every(600, 'Erasing idle visitors', () => this.visitors.eraseIdle(signal));
    this.every(600, 'Dropping unfinished uploads', () => this.files.deleteUnfinished(signal));

    const { RETENTION_DAYS } = this.config.env;
    if (RETENTION_DAYS === undefined) return;
    const idleSeconds = RETENTION_DAYS * DAY_SECONDS;
    const interval = Math.min(idleSeconds, LONGEST_RETENTION_INTERVAL_SECONDS);
    this.every(interval, 'Deleting idle sessions', () => this.retention.deleteIdle(idleSeconds, signal)).hurry();
  }

  onModuleDestroy(): void {
    for (const repeater of this.repeaters) repeater.stop();
    this.shutdown.abort();
  }

  private every(seconds: number, name: string, task: () => Promise<void>): Repeater {
    const repeater = new Repeater(name, seconds * 1000, task, this.log);
    this.repeaters.push(repeater);
    repeater.start();
    return repeater;
  }
}
