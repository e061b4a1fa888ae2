import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Config } from '#config';
import { Repeater } from '#platform';
import { Retention } from '#sessions';
import { Log } from '#telemetry';

const DAY_SECONDS = 24 * 60 * 60;
const LONGEST_INTERVAL_SECONDS = 60;

@Injectable()
export class RetentionScheduler implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly repeater?: Repeater;
  private readonly shutdown = new AbortController();

  constructor(retention: Retention, { env }: Config, log: Log) {
    if (env.RETENTION_DAYS === undefined) return;
    const seconds = env.RETENTION_DAYS * DAY_SECONDS;
    const intervalMs = Math.min(seconds, LONGEST_INTERVAL_SECONDS) * 1000;
    const task = (): Promise<void> => retention.deleteIdle(seconds, this.shutdown.signal);
    this.repeater = new Repeater('Deleting idle sessions', intervalMs, task, log);
  }

  onApplicationBootstrap(): void {
    this.repeater?.start();
    this.repeater?.hurry();
  }

  onModuleDestroy(): void {
    this.repeater?.stop();
    this.shutdown.abort();
  }
}
