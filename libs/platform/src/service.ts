import { setTimeout as sleep } from 'node:timers/promises';
import { type DynamicModule, type INestApplicationContext, Logger, type ModuleMetadata } from '@nestjs/common';
import { type Config, loadProjectConfig } from '#config';
import { exitOnError, StartError } from '#core';
import { type OpenDatabase, openDatabase } from '#database';
import { Outbound } from '#outbound';
import { Log } from '#telemetry';
import { type Factory, withOwnNest } from './own-nest.js';
import { PlatformModule } from './platform.module.js';
import { StopBudget } from './stop-budget.js';

// A terminal's Ctrl-C reaches a process twice: once directly, and once through npm.
const ECHO_MS = 1000;

export interface Service {
  get: INestApplicationContext['get'];
  stop(): Promise<void>;
}

export interface ServiceOptions {
  /** Further modules to run in the same app. */
  imports?: ModuleMetadata['imports'];
  /** How to get the database. By default it is opened, and closed with the service. */
  database?: (config: Config) => Promise<OpenDatabase>;
}

type Boot<Extra> = (
  factory: Factory,
  root: DynamicModule,
  created: (app: INestApplicationContext) => void,
) => Promise<Extra>;

/** Opens the database, has `boot` make an app from the modules, and closes the two in the right order. */
export async function startService<Extra extends object>(
  config: Config,
  { imports = [], database: open = openDatabase }: ServiceOptions,
  boot: Boot<Extra>,
): Promise<Service & Extra> {
  const database = await open(config);
  let app: INestApplicationContext | undefined;
  const stop = async (): Promise<void> => {
    await app?.close();
    // Last, since the app's own shutdown still sends spans and farewells.
    await app?.get(Outbound).close();
    await database.close();
  };
  try {
    const root = { module: class RootModule {}, imports: [PlatformModule.with(config, database.access), ...imports] };
    const extra = await withOwnNest((factory) => boot(factory, root, (created) => (app = created)));
    return { ...extra, stop, get: (app as INestApplicationContext).get.bind(app) };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Modules on the stores, with no HTTP. */
export function startModules(config: Config, imports: ServiceOptions['imports']): Promise<Service> {
  return startService(config, { imports }, async (factory, root, created) => {
    created(await factory.createApplicationContext(root, { abortOnError: false }));
    return {};
  });
}

/** An API or a worker as a process of its own, which can't share the embedded stores with the other. */
export async function runAlone(start: (config: Config) => Promise<Service>): Promise<void> {
  const config = await loadProjectConfig();
  if (!config.env.DATABASE_URL)
    throw new StartError('A separate API or worker needs DATABASE_URL and REDIS_URL. Set both, or use "npm start".');
  await runService(start(config));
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
  const service = await starting;
  const ignore = (): void => undefined;
  const error = (error: unknown): void => service.get(Log).error('The framework reported an error', { error });
  Logger.overrideLogger({ log: ignore, warn: ignore, error, fatal: error });
  return service;
}
