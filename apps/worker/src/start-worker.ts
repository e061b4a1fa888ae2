import { NestFactory } from '@nestjs/core';
import type { Config } from '#config';
import { type Service, startService } from '#platform';
import { Log } from '#telemetry';
import { WorkerModule } from './worker.module.js';

export function startWorker(config: Config): Promise<Service> {
  return startService(config, [WorkerModule], async (root, created) => {
    const app = await NestFactory.createApplicationContext(root, { logger: false, abortOnError: false });
    created(app);
    app.get(Log).info('The worker is ready', { model: config.isOffline ? 'offline' : config.env.CHAT_MODEL });
    return undefined;
  });
}
