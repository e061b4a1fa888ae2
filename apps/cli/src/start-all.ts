import type { Config } from '#config';
import type { Service, ServiceOptions } from '#platform';
import { startApi } from '../../api/src/start-api.js';
import { WorkerModule } from '../../worker/src/worker.module.js';

/** The API and a worker in one process, over the same providers. */
export function startAll(
  config: Config,
  { imports = [], ...options }: ServiceOptions = {},
): Promise<Service & { url: string }> {
  return startApi(config, { ...options, imports: [WorkerModule, ...imports] });
}
