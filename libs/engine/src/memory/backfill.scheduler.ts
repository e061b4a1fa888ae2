import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { EmbeddingBackfill } from '#memory';
import { Repeater } from '#platform';
import { Log } from '#telemetry';

const INTERVAL_MS = 5000;

@Injectable()
export class BackfillScheduler implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly repeater: Repeater;
  private readonly shutdown = new AbortController();

  constructor(backfill: EmbeddingBackfill, log: Log) {
    this.repeater = new Repeater('Embedding memories', INTERVAL_MS, () => backfill.catchUp(this.shutdown.signal), log);
  }

  onApplicationBootstrap(): void {
    this.repeater.start();
  }

  onModuleDestroy(): void {
    this.repeater.stop();
    this.shutdown.abort();
  }
}
