import { loadProjectConfig } from '#config';
import { exitOnError } from '#core';
import { requireServers, runService } from '#platform';
import { startApi } from './start-api.js';

try {
  const config = await loadProjectConfig();
  requireServers(config);
  await runService(startApi(config));
} catch (error) {
  exitOnError(error);
}
