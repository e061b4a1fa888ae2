import type { Config } from '#config';
import { type Service, startService } from '#platform';
import { Log } from '#telemetry';
import { WorkerModule } from './worker.module.js';

export function startWorker(config: Config): Promise<Service> {
  return startService(config, { imports: [WorkerModule] }, async (factory, root, created) => {
    const app = await factory.createApplicationContext(root, { abortOnError: false });
    created(app);
    app.get(Log).info('The worker is ready', { model: config.isOffline ? 'offline' : config.env.CHAT_MODEL });
    return {};
  });
}
