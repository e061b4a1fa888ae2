import type { Config } from '#config';
import { type Service, startModules } from '#platform';
import { Log } from '#telemetry';
import { WorkerModule } from './worker.module.js';

export async function startWorker(config: Config): Promise<Service> {
  const service = await startModules(config, [WorkerModule]);
  service.get(Log).info('The worker is ready', { model: config.isOffline ? 'offline' : config.env.CHAT_MODEL });
  return service;
}
