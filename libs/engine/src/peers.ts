import { randomUUID } from 'node:crypto';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Channels } from '#platform';

const CHANNEL = 'workers';
const INTERVAL_MS = 1000;
const SILENCE_MS = 5000;

/** Knows whether there are other workers. It only decides how work is shared, so a wrong answer loses nothing. */
@Injectable()
export class Peers implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly id = randomUUID();
  private lastHeardAt = -Infinity;
  private timer?: NodeJS.Timeout;

  constructor(private readonly channels: Channels) {}

  get areAny(): boolean {
    return performance.now() - this.lastHeardAt < SILENCE_MS;
  }

  async onApplicationBootstrap(): Promise<void> {
    await this.channels.subscribe(CHANNEL, (id) => {
      if (id !== this.id) this.lastHeardAt = performance.now();
    });
    this.timer = setInterval(() => this.channels.publish(CHANNEL, this.id), INTERVAL_MS).unref();
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
  }
}
