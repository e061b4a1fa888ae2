import { beforeAll, expect, test } from '@jest/globals';
import type { AppProcess } from '../support/app-process.js';
import { callTool, say } from '../support/model/index.js';
import { query } from '../support/stores/index.js';
import type { Trace } from '../support/trace.js';
import { until } from '../support/until.js';
import { Cluster, describeOnServers, SLOW_MS } from './cluster.js';

describeOnServers('a run that kills every worker that takes it', () => {
  const cluster = new Cluster({ RUN_LEASE: '1', MAX_RUN_ATTEMPTS: '1', TOOL_TIMEOUT: '120' });
  const { shop, sandbox } = cluster;
  let culprit: Trace;
  let bystanders: string[];
  let kills = 0;

  beforeAll(async () => {
    const [api, first] = await Promise.all([cluster.start('api'), cluster.start('worker')]);
    const user = await cluster.connect(api);
    let worker: AppProcess = first;
    let isCulpritRunning = false;

    // Whenever they share a worker with the culprit, they are in mid-call when it dies.
    const gate = shop.hold('bystander');
    const script = shop.script('Stand by.', callTool('lookup', { order: 'bystander' }));
    const runId = await cluster.submit(
      sandbox.model.on('Kill the worker.', async () => {
        await gate.reached(3);
        isCulpritRunning = true;
        return say('Too late.', { pause: { gate: shop.hold('never') } });
      }),
    );
    bystanders = await Promise.all([1, 2, 3].map(() => cluster.submit(script)));

    const hasFailed = async () => (await user.statusOf(runId)) === 'failed';
    for (;;) {
      await until('the culprit to run or fail', async () => isCulpritRunning || hasFailed(), 60);
      if (!isCulpritRunning) break;
      await worker.stop('SIGKILL');
      kills += 1;
      isCulpritRunning = false;
      if (kills === 2) gate.open();
      // With every lease over, the next worker tries the oldest run first, and that is the culprit.
      const held = 'SELECT FROM runs WHERE lease_until > now()';
      await until('the leases to end', async () => !(await query(sandbox.databaseUrl!, held)).length);
      worker = await cluster.start('worker');
    }
    culprit = await user.ended(runId, 'failed');
  }, SLOW_MS);

  test('fails as too_many_attempts after MAX_RUN_ATTEMPTS takeovers', () => {
    expect(culprit.run.error.code).toBe('too_many_attempts');
    expect(culprit.types).toEqual(['run_resumed', 'run_failed']);
    expect(kills).toBe(2);
  });

  test('does not take the runs beside it down with it', async () => {
    for (const id of bystanders) expect((await cluster.user.ended(id)).payloads('run_resumed')).toHaveLength(1);
  });

  test('leaves its session usable', async () => {
    const { run } = await cluster.user.run(culprit.run.session_id, shop.script('Try something else.'));
    expect(run.final_answer).toBe('All done.');
  });
});
