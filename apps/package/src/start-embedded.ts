import { CodeDocument, loadConfig } from '#config';
import { embedApi } from '../../api/src/start-api.js';
import { WorkerModule } from '../../worker/src/worker.module.js';
import { callsOn } from './calls.js';
import type { AgentCoreOptions, AgentCoreServer } from './server.types.js';

export async function startEmbedded({ config = {}, env }: AgentCoreOptions): Promise<AgentCoreServer> {
  const loaded = loadConfig(env, new CodeDocument('config', config), { hasHost: true, findsEnvFile: !env });
  const service = await embedApi(loaded, { imports: [WorkerModule] });
  let closing: Promise<void> | undefined;
  return { ...callsOn(service), handler: service.handler, close: () => (closing ??= service.stop()) };
}
