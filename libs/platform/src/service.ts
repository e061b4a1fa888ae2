import { setTimeout as sleep } from 'node:timers/promises';
import type { DynamicModule, INestApplicationContext, ModuleMetadata, Type } from '@nestjs/common';
import type { Config } from '#config';
import { openDatabase } from '#database';
import { exitOnError, StartError } from '#errors';
import { Outbound } from '#outbound';
import { PlatformModule } from './platform.module.js';
import { StopBudget } from './stop-budget.js';

// A terminal's Ctrl-C reaches a process twice: once directly, and once through npm.
const ECHO_MS = 1000;

export interface Service {
  /** Where it listens, if it does. */
  url?: string;
  get<T>(token: Type<T> | (abstract new (...args: never[]) => T)): T;
  stop(): Promise<void>;
}

/** Opens the database, has `boot` make an app from `modules`, and closes the two in the right order. */
export async function startService<Url extends string | undefined>(
  config: Config,
  modules: NonNullable<ModuleMetadata['imports']>,
  boot: (root: DynamicModule, created: (app: INestApplicationContext) => void) => Promise<Url>,
): Promise<Service & { url: Url }> {
  const database = await openDatabase(config);
  let app: INestApplicationContext | undefined;
  const stop = async (): Promise<void> => {
    await app?.close();
    // Last, since the app's own shutdown still sends spans and farewells.
    await app?.get(Outbound).close();
    await database.close();
  };
  try {
    const root = { module: class RootModule {}, imports: [PlatformModule.with(config, database.access), ...modules] };
    const url = await boot(root, (created) => (app = created));
    return { url, stop, get: (token) => (app as INestApplicationContext).get(token) };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** An API or a worker on its own can't share the embedded stores with the other. */
export function requireServers({ env }: Config): void {
  if (!env.DATABASE_URL)
    throw new StartError('A separate API or worker needs DATABASE_URL and REDIS_URL. Set both, or use "npm start".');
}

/** Keeps a service as this process's purpose, and stops it on SIGINT or SIGTERM. A second signal exits at once. */
export async function runService<T extends Service>(starting: Promise<T>): Promise<T> {
  let stoppingSince: number | undefined;
  const onSignal = (): void => {
    if (stoppingSince !== undefined) {
      if (Date.now() - stoppingSince > ECHO_MS) process.exit(1);
      return;
    }
    stoppingSince = Date.now();
    const stop = (service: Service): Promise<number> =>
      Promise.race([service.stop().then(() => 0), sleep(service.get(StopBudget).seconds * 1000, 1)]);
    starting.then(stop).then((status) => process.exit(status), exitOnError);
  };
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  return starting;
}
