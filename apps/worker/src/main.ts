import { loadConfig } from '#config';
import { exitOnError } from '#errors';
import { requireServers, runService } from '#platform';
import { startWorker } from './start-worker.js';

try {
  const config = loadConfig();
  requireServers(config);
  await runService(startWorker(config));
} catch (error) {
  exitOnError(error);
}
