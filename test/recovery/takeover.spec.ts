import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import type { AppProcess } from '../support/app-process.js';
import { stepsOf } from '../support/event-stream.js';
import { Gate } from '../support/gate.js';
import { callTool, say } from '../support/model/index.js';
import { query } from '../support/stores/index.js';
import { until } from '../support/until.js';
import { Cluster, describeOnServers, SLOW_MS } from './cluster.js';
import { testCrashGuarantees } from './crash-guarantees.js';
import { DatabaseProxy, stepOfType } from './database-proxy.js';

describeOnServers('takeover', () => {
  const cluster = new Cluster({ RUN_LEASE: '2', TOOL_TIMEOUT: '120' });
  const { shop, sandbox } = cluster;
  const proxy = new DatabaseProxy();
  let worker: AppProcess;

  const gaveUp = (runId: string) =>
    worker.until('the run to be given up', () =>
      worker.output.split('\n').some((line) => line.includes(runId) && line.includes('cancelled or taken over')),
    );

  beforeAll(async () => {
    await proxy.start(sandbox.databaseUrl!);
    let api;
    [api, worker] = await Promise.all([cluster.start('api'), cluster.start('worker', { DATABASE_URL: proxy.url })]);
    await cluster.connect(api);
  }, SLOW_MS);
  afterAll(() => proxy.stop());

  describe('after kill -9 of a worker', () => {
    testCrashGuarantees(
      cluster,
      () => worker.stop('SIGKILL'),
      async () => (worker = await cluster.start('worker', { DATABASE_URL: proxy.url })),
    );
  });

  describe('when an acknowledgement is lost', () => {
    test.each(['tool_call', 'tool_result', 'final_answer'])('a commit of %s is not written twice', async (type) => {
      const lost = proxy.afterCommitOf(stepOfType(type), 'hang up');
      const script = shop.script(`Lose ${type}.`, callTool('charge', { order: type }));
      const runId = await cluster.submit(script);
      const stream = await cluster.user.stream(runId);
      await lost;
      const { types, errors, steps } = await cluster.user.ended(runId);
      expect(types).toEqual(['llm_call', 'tool_call', 'tool_result', 'llm_call', 'final_answer']);
      expect(errors).toEqual([null]);
      expect(shop.calls(type)).toHaveLength(1);
      expect(script.requests).toHaveLength(2);
      expect(stepsOf(await stream.toEnd())).toEqual(steps);
    });

    test('a run whose claim was never heard of is taken up again', async () => {
      const lost = proxy.afterCommitOf(stepOfType('needs_approval'), 'hang up');
      const runId = await cluster.submit(shop.script('Lose the claim.', callTool('refund', { order: 'claim' })));
      await lost;
      await worker.until('the run to park', () =>
        new RegExp(`${runId}.*Run left|Run left.*${runId}`).test(worker.output),
      );
      // The next statement of this worker that names the run is its claim.
      const lostAgain = proxy.afterCommitOf(runId, 'hang up');
      await cluster.approve(runId);
      await lostAgain;
      const trace = await cluster.user.ended(runId);
      expect(trace.payloads('needs_approval')).toHaveLength(1);
      expect(trace.errors).toEqual([null]);
      expect(shop.calls('claim')).toHaveLength(1);
    });
  });

  describe('with a rival worker', () => {
    let rival: AppProcess;

    /** The rival is frozen meanwhile, so that the run goes to `worker`. */
    async function withoutRival<T>(work: () => Promise<T>): Promise<T> {
      rival.signal('SIGSTOP');
      return work().finally(() => rival.signal('SIGCONT'));
    }

    beforeAll(async () => void (rival = await cluster.start('worker')), SLOW_MS);

    test('a lease is renewed for as long as a tool takes', async () => {
      const gate = shop.hold('slow');
      const runId = await cluster.submit(shop.script('Take your time.', callTool('charge', { order: 'slow' })));
      await gate.reached();
      const sql = `SELECT FROM runs, steps WHERE id = $1 AND run_id = id AND lease_until > occurred_at + '6 s'`;
      await until('three leases to pass', async () => (await query(sandbox.databaseUrl!, sql, [runId])).length);
      gate.open();
      const { types, errors } = await cluster.user.ended(runId);
      expect(types).not.toContain('run_resumed');
      expect(errors).toEqual([null]);
    });

    test('a frozen worker that wakes writes nothing and starts nothing', async () => {
      const [charging, stale, fresh] = [shop.hold('frozen'), new Gate(), new Gate()];
      const inTool = shop.script(
        'Freeze in a tool.',
        callTool('charge', { order: 'frozen' }),
        say('Checked.', { pause: { gate: fresh } }),
      );
      const inModel = sandbox.model.on(
        'Freeze in a reply.',
        callTool('charge', { order: 'stale' }, { pause: { gate: stale } }),
        say('Nothing to charge.', { pause: { gate: fresh } }),
      );
      const runIds = await withoutRival(async () => {
        const ids = [await cluster.submit(inTool), await cluster.submit(inModel)];
        await Promise.all([charging.reached(), stale.reached()]);
        worker.signal('SIGSTOP');
        return ids;
      });
      try {
        await fresh.reached(2);
        charging.open();
        stale.open();
      } finally {
        worker.signal('SIGCONT');
      }
      // The runs are still going, so it is not their ending that keeps the old worker out.
      await Promise.all(runIds.map(gaveUp));
      fresh.open();
      const [first, second] = await Promise.all(runIds.map((id) => cluster.user.ended(id)));
      expect(first!.errors).toEqual(['outcome_unknown']);
      expect(second!.types).toEqual(['run_resumed', 'llm_call', 'final_answer']);
      expect([shop.calls('frozen').length, shop.calls('stale').length]).toEqual([1, 0]);
    });

    test('a worker checks its lease before it starts a call that it has recorded', async () => {
      const runId = await withoutRival(async () => {
        const stalled = proxy.afterCommitOf(stepOfType('tool_call'), 'stall');
        const id = await cluster.submit(shop.script('Record, then stall.', callTool('charge', { order: 'late' })));
        await stalled;
        return id;
      });
      await cluster.stored(runId, 'run_resumed').finally(() => proxy.flow());
      await gaveUp(runId);
      expect((await cluster.user.ended(runId)).errors).toEqual(['outcome_unknown']);
      expect(shop.calls('late')).toHaveLength(0);
    });
  });
});
