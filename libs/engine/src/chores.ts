import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Credentials, KEY_CHANGED, Profiles, SignIns } from '#auth';
import { Deliveries, Scheduler } from '#automation';
import { Config } from '#config';
import { FileCleanup } from '#files';
import { OlderDocuments, PassageBackfill } from '#knowledge';
import { EmbeddingBackfill, UnreadMessages } from '#memory';
import { Repeater } from '#platform';
import { SignInWaits, Waits } from '#runs';
import { Retention, RightOfWay, Visitors } from '#sessions';
import { Log } from '#telemetry';
import { RunTools } from './run-tools.js';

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
    private readonly unread: UnreadMessages,
    private readonly deliveries: Deliveries,
    private readonly retention: Retention,
    private readonly visitors: Visitors,
    private readonly files: FileCleanup,
    private readonly profiles: Profiles,
    private readonly signInWaits: SignInWaits,
    private readonly signIns: SignIns,
    private readonly credentials: Credentials,
    private readonly tools: RunTools,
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
    this.every(60, 'Embedding tools', () => this.tools.prepareSearch(signal)).hurry();
    this.every(15, "Dropping deleted memories' notes", () => this.unread.expireDeletions());
    this.every(60, 'Dropping old webhook deliveries', () => this.deliveries.dropOld(signal));
    this.every(60, 'Readdressing webhook deliveries', () => this.deliveries.readdress()).hurry();
    this.every(600, "Dropping expired tokens' profiles", () => this.profiles.dropExpired());
    this.every(600, 'Erasing idle visitors', () => this.visitors.eraseIdle(signal));
    this.every(600, 'Dropping unfinished uploads', () => this.files.deleteUnfinished(signal));

    if (Object.keys(this.config.file.connections).length) this.tendConnections(signal);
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

  private tendConnections(signal: AbortSignal): void {
    this.every(1, 'Waking calls whose user has signed in', () => this.signInWaits.wake());
    this.every(600, 'Dropping unconfirmed sign-ins', () => this.signIns.dropExpired());
    this.every(600, 'Moving credentials to the present key', async () => {
      await this.credentials.reseal(signal);
      const { unknown: count } = await this.credentials.countByKey();
      if (count) this.log.error("Some credentials can't be read", { count, cause: KEY_CHANGED });
    }).hurry();
  }

  private every(seconds: number, name: string, task: () => Promise<void>): Repeater {
    const repeater = new Repeater(name, seconds * 1000, task, this.log);
    this.repeaters.push(repeater);
    repeater.start();
    return repeater;
  }
}
