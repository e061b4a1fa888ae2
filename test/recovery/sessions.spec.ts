import { beforeAll, describe, expect, test } from '@jest/globals';
import type { AppProcess } from '../support/app-process.js';
import type { Client } from '../support/client.js';
import { Gate } from '../support/gate.js';
import type { Json } from '../support/json.js';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { until } from '../support/until.js';
import { Cluster, describeOnServers, SLOW_MS } from './cluster.js';

describeOnServers('a session under two API processes', () => {
  const cluster = new Cluster({ RUN_LEASE: '2', TOOL_TIMEOUT: '120' });
  const { shop, sandbox } = cluster;
  let clients: Client[];
  let worker: AppProcess;

  /** Twelve submissions at once, half to each process. */
  function race(sessionId: string, body: (index: number) => Json, headers = {}) {
    const submit = (_: unknown, index: number) =>
      clients[index % 2]!.request('post', `/sessions/${sessionId}/run`, body(index)).set(headers);
    return Promise.all(Array.from({ length: 12 }, submit));
  }

  const runsOf = async (sessionId: string): Promise<Json[]> =>
    (await cluster.user.get(`/sessions/${sessionId}`)).runs.toReversed();

  async function cancel(runId: string) {
    await clients[1]!.expect(204, 'delete', `/runs/${runId}`);
    expect(await cluster.user.statusOf(runId)).toBe('cancelled');
    return cluster.user.ended(runId, 'cancelled');
  }

  /** The scripted model refuses a history that a real one would. */
  async function expectUsable({ run }: { run: Json }): Promise<void> {
    expect((await cluster.user.run(run.session_id, shop.script('Carry on.'))).run.final_answer).toBe('All done.');
  }

  beforeAll(async () => {
    let first, second;
    [first, second, worker] = await Promise.all([cluster.start('api'), cluster.start('api'), cluster.start('worker')]);
    clients = [await cluster.connect(first), cluster.through(second)];
  }, SLOW_MS);

  describe('with simultaneous submissions', () => {
    test('queue runs them one at a time, first in, first out', async () => {
      const sessionId = await cluster.newSession();
      const scripts = Array.from({ length: 12 }, (_, index) => shop.script(`Number ${index}.`));
      await race(sessionId, (index) => ({ message: scripts[index]!.message }));
      const last = shop.script('Last.');
      await cluster.user.run(sessionId, last);
      const order = (await runsOf(sessionId)).map(({ user_message }) => user_message);
      expect(order).toHaveLength(13);
      for (const { message, requests } of [...scripts, last]) {
        const earlier = order.slice(0, order.indexOf(message));
        const expected = [...earlier.flatMap((said) => [said, 'All done.']), expect.stringContaining(message)];
        expect(requests.map(({ turns }) => turns.slice(1).map(({ content }) => content))).toEqual([expected]);
      }
    });

    test('reject accepts exactly one', async () => {
      const gate = new Gate();
      const { message } = shop.script('Only me.', say('Done.', { pause: { gate } }));
      const answers = await race(await cluster.newSession(), () => ({ message, on_busy: 'reject' }));
      gate.open();
      expect(answers.map(({ status }) => status).sort()).toEqual([202, ...Array(11).fill(409)]);
    });

    test('interrupt leaves only the last alive', async () => {
      const [gate, sessionId] = [new Gate(), await cluster.newSession()];
      const { message } = shop.script('Me instead.', say('Done.', { pause: { gate } }));
      await race(sessionId, () => ({ message, on_busy: 'interrupt' }));
      gate.open();
      const traces = await Promise.all((await runsOf(sessionId)).map(({ id }) => cluster.user.ended(id, null)));
      expect(traces.map(({ run }) => run.status)).toEqual([...Array(11).fill('cancelled'), 'completed']);
    });

    test.each(['queue', 'reject', 'interrupt'])('one Idempotency-Key makes one run under %s', async (on_busy) => {
      const sessionId = await cluster.newSession();
      const { message } = shop.script(`Once, ${on_busy}.`, callTool('charge', { order: on_busy }));
      const answers = await race(sessionId, () => ({ message, on_busy }), { 'Idempotency-Key': 'key' });
      const runs = await runsOf(sessionId);
      expect(runs).toHaveLength(1);
      expect(answers.map(({ status, body }) => [status, body.run_id])).toEqual(Array(12).fill([202, runs[0].id]));
      await cluster.user.ended(runs[0].id);
      expect(shop.calls(on_busy)).toHaveLength(1);
    });

    test('one Idempotency-Key with different bodies accepts exactly one', async () => {
      sandbox.model.otherwise = () => say('Done.');
      const body = (index: number) => ({ message: `Body ${index}.` });
      const answers = await race(await cluster.newSession(), body, { 'Idempotency-Key': 'key' });
      expect(answers.map(({ status }) => status).sort()).toEqual([202, ...Array(11).fill(409)]);
      await cluster.user.ended(answers.find(({ ok }) => ok)!.body.run_id);
    });
  });

  describe('stays usable after a cancel', () => {
    test('of a queued run and of one in a model call, which is dropped', async () => {
      const [gate, sessionId] = [new Gate(), await cluster.newSession()];
      const [first, second] = [shop.script('First.', say('Never.', { pause: { gate } })), shop.script('Second.')];
      const [running, queued] = [
        await cluster.user.submit(sessionId, first),
        await cluster.user.submit(sessionId, second),
      ];
      await gate.reached();
      expect((await cancel(queued)).types).toEqual(['run_cancelled']);
      const trace = await cancel(running);
      await until('the model call to be dropped', () => first.requests[0]!.http.dropped);
      await expectUsable(trace);
      expect(second.requests).toHaveLength(0);
    });

    test('among tools, which keeps the results that were in', async () => {
      const gate = shop.hold('open');
      const calls = callTools(toolCall('charge', { order: 'closed' }), toolCall('charge', { order: 'open' }));
      const runId = await cluster.submit(shop.script('Charge both.', calls));
      await Promise.all([gate.reached(), cluster.stored(runId, 'tool_result')]);
      const trace = await cancel(runId);
      expect(trace.errors).toEqual([null, 'cancelled']);
      await until('the call to be dropped', () => shop.calls('open')[0]!.dropped);
      await expectUsable(trace);
    });

    test('of a parked run, whose call can no longer be approved', async () => {
      const runId = await cluster.submit(shop.script('Refund.', callTool('refund', { order: 'parked' })));
      const { call_id } = await cluster.stored(runId, 'needs_approval');
      const trace = await cancel(runId);
      await cluster.user.expect(409, 'post', `/runs/${runId}/approvals/${call_id}`, { approved: true });
      await expectUsable(trace);
      expect(shop.calls('parked')).toHaveLength(0);
    });

    test(
      'with no worker alive',
      async () => {
        const gate = shop.hold('orphan');
        const runId = await cluster.submit(shop.script('Look.', callTool('lookup', { order: 'orphan' })));
        await gate.reached();
        await worker.stop('SIGKILL');
        const trace = await cancel(runId).finally(
          async () => (worker = await cluster.start('worker', { RUN_TIMEOUT: '3' })),
        );
        expect(trace.errors).toEqual(['cancelled']);
        await expectUsable(trace);
        expect(shop.calls('orphan')).toHaveLength(1);
      },
      SLOW_MS,
    );
  });

  test('a run fails as run_timeout, and time spent queued or parked does not count', async () => {
    const parked = await cluster.submit(shop.script('Wait for me.', callTool('refund', { order: 'patient' })));
    await cluster.stored(parked, 'needs_approval');
    shop.hold('endless');
    const sessionId = await cluster.newSession();
    const endless = await cluster.user.submit(
      sessionId,
      shop.script('Hang.', callTool('charge', { order: 'endless' })),
    );
    const queued = await cluster.user.submit(sessionId, shop.script('Behind it.'));
    const { run, errors } = await cluster.user.ended(endless, 'failed');
    expect([run.error.code, errors]).toEqual(['run_timeout', ['timeout']]);
    await cluster.user.ended(queued);
    await cluster.approve(parked);
    expect((await cluster.user.ended(parked)).errors).toEqual([null]);
  });
});
