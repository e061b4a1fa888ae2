import { CodeDocument, loadConfig } from '#config';
import { embedApi } from '../../api/src/start-api.js';
import { WorkerModule } from '../../worker/src/worker.module.js';
import type { AgentCoreOptions, AgentCoreServer } from './server.types.js';

export async function startEmbedded({ config = {}, env }: AgentCoreOptions): Promise<AgentCoreServer> {
  const loaded = loadConfig(env, new CodeDocument('config', config), { hasHost: true });
  const service = await embedApi(loaded, { imports: [WorkerModule] });
  let closing: Promise<void> | undefined;
  return {
    // Not the Express app itself, which a host's Express would adopt, with its settings and error handlers.
    handler: (request, response) => service.handler(request, response),
    close: () => (closing ??= service.stop()),
  };
}
