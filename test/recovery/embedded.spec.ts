import { beforeAll, describe } from '@jest/globals';
import type { AppProcess } from '../support/app-process.js';
import { EMBEDDED } from '../support/sandbox.js';
import { Cluster, SLOW_MS } from './cluster.js';
import { testCrashGuarantees } from './crash-guarantees.js';

describe('after kill -9 on the embedded stores and a restart', () => {
  const cluster = new Cluster({ ...EMBEDDED, RUN_LEASE: '2', TOOL_TIMEOUT: '120' });
  let server: AppProcess;

  beforeAll(async () => {
    await cluster.connect((server = await cluster.start('cli')));
  }, SLOW_MS);

  testCrashGuarantees(
    cluster,
    () => server.stop('SIGKILL'),
    async () => cluster.connect(await cluster.start('cli')),
  );
});
