import { loadProjectConfig } from '#config';
import { exitOnError } from '#core';
import { requireServers, runService } from '#platform';
import { startWorker } from './start-worker.js';

try {
  const config = await loadProjectConfig();
  requireServers(config);
  await runService(startWorker(config));
} catch (error) {
  exitOnError(error);
}
