import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { DatabaseProxy } from '../recovery/database-proxy.js';
import { AppProcess } from '../support/app-process.js';
import type { Sandbox } from '../support/sandbox.js';

export const LEASE_SECONDS = 2;
/** Nothing dials it: a callback's path is sent to any API process. */
export const PUBLIC_URL = 'https://agents.example';
const WAITING = { PUBLIC_URL, ENCRYPTION_KEY: 'a key of at least thirty-two characters', WEBHOOK_RETRY_BASE: '0.2' };

export const configPathIn = ({ folder }: Sandbox): string => join(folder, 'agentcore.config.mjs');

/** A place that one process after another fills. */
export interface Slot {
  app: 'api' | 'worker';
  name: string;
  process: AppProcess;
}

/** Two API processes and three workers on a sandbox's stores. */
export class Cluster {
  readonly apis: Slot[] = [];
  readonly workers: Slot[] = [];
  /** Processes that ended without being told to, or that SIGTERM did not end cleanly. */
  readonly badExits: string[] = [];
  /** The processes reach the stores through these. */
  readonly proxies = { postgres: new DatabaseProxy(), redis: new DatabaseProxy() };
  private readonly secret = randomBytes(24).toString('hex');

  constructor(private readonly sandbox: Sandbox) {}

  get slots(): Slot[] {
    return [...this.apis, ...this.workers];
  }

  async start(): Promise<void> {
    await this.proxies.postgres.start(this.sandbox.databaseUrl!);
    await this.proxies.redis.start(this.sandbox.redis!.url);
    for (const [index, app] of (['api', 'api', 'worker', 'worker', 'worker'] as const).entries()) {
      const name = `${app}-${index}`;
      (app === 'api' ? this.apis : this.workers).push({ app, name, process: await this.spawn(app, name) });
    }
    await this.healthy();
  }

  /** Waits until every process serves, and replaces any that died by itself. */
  async healthy(): Promise<void> {
    for (const slot of this.slots) {
      await slot.process.healthy().catch((error: Error) => {
        if (!slot.process.exit) throw error;
        this.badExits.push(`${slot.name} died: ${slot.process.output.slice(-600)}`);
        return this.refill(slot);
      });
    }
  }

  async restart(slot: Slot, signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    const exit = await slot.process.stop(signal).catch(() => undefined);
    if (signal === 'SIGTERM' && exit?.code !== 0) {
      this.badExits.push(`${slot.name} met SIGTERM with ${JSON.stringify(exit)}: ${slot.process.output.slice(-600)}`);
    }
    await this.refill(slot);
  }

  async stop(): Promise<void> {
    await Promise.all(this.slots.map(({ process }) => process.stop('SIGKILL')));
    for (const proxy of Object.values(this.proxies)) proxy.stop();
  }

  private async refill(slot: Slot): Promise<void> {
    slot.process = await this.spawn(slot.app, slot.name);
    await slot.process.healthy();
  }

  private spawn(app: Slot['app'], name: string): Promise<AppProcess> {
    const settings = { JWT_SECRET: this.secret, RUN_LEASE: String(LEASE_SECONDS), LOG_LEVEL: 'warn' };
    const stores = { DATABASE_URL: this.proxies.postgres.url, REDIS_URL: this.proxies.redis.url };
    return AppProcess.spawn(app, this.sandbox, {
      ...settings,
      ...stores,
      ...WAITING,
      CONFIG_FILE: configPathIn(this.sandbox),
      WORKER_NAME: name,
    });
  }
}
