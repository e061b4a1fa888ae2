import type { INestApplicationContext, ModuleMetadata } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { type Config, ConfigModule } from '#config';
import { DatabaseModule, joinDatabase } from '#database';
import { TelemetryModule } from '#telemetry';

type Parts = Pick<ModuleMetadata, 'imports' | 'providers'>;
type Work<T> = (app: INestApplicationContext) => Promise<T>;

/** Does a command's work with only the modules that it needs: no HTTP, no queue and no Redis. */
export async function withModules<T>(
  config: Config,
  { imports = [], providers = [] }: Parts,
  work: Work<T>,
): Promise<T> {
  const app = await NestFactory.createApplicationContext(
    { module: class CommandModule {}, imports: [ConfigModule.with(config), TelemetryModule, ...imports], providers },
    { logger: false, abortOnError: false },
  );
  try {
    return await work(app);
  } finally {
    await app.close();
  }
}

export async function withDatabase<T>(config: Config, { imports = [], providers }: Parts, work: Work<T>): Promise<T> {
  const database = await joinDatabase(config);
  try {
    return await withModules(config, { imports: [DatabaseModule.at(database.access), ...imports], providers }, work);
  } finally {
    await database.close();
  }
}
