import { type DynamicModule, Module } from '@nestjs/common';
import { type Config, ConfigModule } from '#config';
import { type DatabaseAccess, DatabaseModule } from '#database';
import { TelemetryModule } from '#telemetry';
import { Health } from './health.js';
import { QueueModule } from './queue/queue.module.js';
import { RedisModule } from './redis/redis.module.js';
import { StopBudget } from './stop-budget.js';

/** What every process stands on: settings, telemetry and the stores. */
@Module({})
export class PlatformModule {
  static with(config: Config, database: DatabaseAccess): DynamicModule {
    return {
      module: PlatformModule,
      global: true,
      imports: [ConfigModule.with(config), TelemetryModule, DatabaseModule.at(database), RedisModule, QueueModule],
      providers: [Health, StopBudget],
      exports: [Health, StopBudget],
    };
  }
}
