import { beforeAll, describe, expect, test } from '@jest/globals';
import type { AppProcess } from '../support/app-process.js';
import type { Method } from '../support/client.js';
import { stepsOf, textOf } from '../support/event-stream.js';
import { Gate } from '../support/gate.js';
import type { Json } from '../support/json.js';
import { callTool, say } from '../support/model/index.js';
import { query } from '../support/stores/index.js';
import { until } from '../support/until.js';
import { Cluster, describeOnServers, SLOW_MS } from './cluster.js';
import { crashPostgres, during, freezePostgres, freezeRedis, killRedis, type StoreFault } from './store-faults.js';

// A request that takes longer counts as hanging. It is no measure of speed.
const HANG_MS = 15_000;

describeOnServers('outages', () => {
  const cluster = new Cluster({ RUN_LEASE: '2', TOOL_TIMEOUT: '120' }, { ownsPostgres: true });
  const { shop, sandbox } = cluster;
  let api: AppProcess;
  let worker: AppProcess;

  const ask = (method: Method, path: string, body?: Json) => cluster.user.request(method, path, body).timeout(HANG_MS);
  const recovered = () => Promise.all([api.healthy(), worker.healthy()]);

  async function boot(): Promise<void> {
    [api, worker] = await Promise.all([cluster.start('api'), cluster.start('worker')]);
    await cluster.connect(api);
  }

  async function expectHealthToName(store: string): Promise<void> {
    const answers = await Promise.all(
      [api, worker].map((app) => cluster.through(app).request('get', '/health').timeout(HANG_MS)),
    );
    for (const { status, body } of answers) expect([status, body.error.details.down]).toEqual([503, [store]]);
  }

  beforeAll(boot, SLOW_MS);

  describe.each([
    ['killed', killRedis],
    ['frozen', freezeRedis],
  ])('while Redis is %s', (how, fault) => {
    test('runs are accepted, finished, streamed and cancelled, and live deltas come back with it', async () => {
      const [gate, never] = [shop.hold(how), new Gate()];
      const running = await cluster.submit(shop.script(`Redis is ${how}.`, callTool('charge', { order: how })));
      const doomed = shop.script(`Cancel, ${how}.`, say('Never said.', { pause: { gate: never } }));
      const doomedId = await cluster.submit(doomed);
      const stream = await cluster.user.stream(running);
      await Promise.all([gate.reached(), never.reached()]);

      await during(fault, sandbox, async () => {
        const { message } = shop.script(`New, ${how}.`);
        const { body } = await ask('post', `/sessions/${await cluster.newSession()}/run`, { message }).expect(202);
        gate.open();
        await ask('delete', `/runs/${doomedId}`).expect(204);
        await expectHealthToName('redis');
        await cluster.user.ended(body.run_id);
        const { steps, errors } = await cluster.user.ended(running);
        expect(errors).toEqual([null]);
        expect(stepsOf(await stream.toEnd())).toEqual(steps);
        await until('the model call to be dropped', () => doomed.requests[0]!.http.dropped);
      });

      await recovered();
      const speaking = new Gate();
      const after = await cluster.user.stream(
        await cluster.submit(
          shop.script(`Back, ${how}.`, say('Live once more.', { pause: { gate: speaking, after: 1 } })),
        ),
      );
      await after.sees('content_delta');
      speaking.open();
      expect(textOf(await after.toEnd())).toBe('Live once more.');
      expect(shop.calls(how)).toHaveLength(1);
    });
  });

  test('an emptied Redis loses only old deltas', async () => {
    const sessionId = await cluster.newSession();
    const { id, steps } = await cluster.user.run(
      sessionId,
      shop.script('Before.', callTool('charge', { order: 'old' })),
    );
    expect(textOf(await cluster.user.frames(id))).toBe('All done.');
    await during(killRedis, sandbox, async () => undefined);
    await recovered();
    const frames = await cluster.user.frames(id);
    expect([textOf(frames), stepsOf(frames)]).toEqual(['', steps]);
    const next = shop.script('After.');
    await cluster.user.run(sessionId, next);
    expect(next.requests[0]!.toolResults).toEqual(['Receipt for old']);
  });

  describe.each([
    ['crashed', crashPostgres],
    ['frozen', freezePostgres],
  ])('while PostgreSQL is %s', (how, fault) => {
    test('requests get a prompt 503, and runs and streams carry on by themselves afterwards', async () => {
      const order = `PostgreSQL ${how}`;
      const gate = shop.hold(order);
      const script = shop.script(order, callTool('charge', { order }), callTool('charge', { order: `${order}, next` }));
      const runId = await cluster.submit(script);
      const stream = await cluster.user.stream(runId);
      const sessionId = await cluster.newSession();
      const { message } = shop.script(`Refused, ${how}.`);
      const submit = () => ask('post', `/sessions/${sessionId}/run`, { message }).set('Idempotency-Key', 'once');
      await gate.reached();

      await during(fault, sandbox, async () => {
        // Alone and first, since it reads through an entity's repository and must meet a connection that is still open.
        await cluster.user.logIn('nobody@example.com').timeout(HANG_MS).expect(503);
        gate.open();
        const [answers] = await Promise.all([
          Promise.all([
            ask('post', '/sessions', { name: 'During' }),
            ask('get', '/sessions'),
            ask('get', '/auth/me'),
            ask('get', `/runs/${runId}/status`),
            ask('get', `/runs/${runId}/stream`),
            submit(),
          ]),
          expectHealthToName('postgresql'),
        ]);
        expect(answers.map(({ status }) => status)).toEqual(answers.map(() => 503));
        expect(shop.calls(`${order}, next`)).toHaveLength(0);
      });

      await recovered();
      const { steps, errors, types } = await cluster.user.ended(runId);
      expect(errors).toEqual([null, null]);
      expect(types).not.toContain('run_resumed');
      expect([shop.calls(order).length, shop.calls(`${order}, next`).length]).toEqual([1, 1]);
      expect(stepsOf(await stream.toEnd())).toEqual(steps);
      // A submission that got 503 may have been stored all the same. Its key makes the retry safe.
      await cluster.user.ended((await submit().expect(202)).body.run_id);
      expect((await cluster.user.get(`/sessions/${sessionId}`)).runs).toHaveLength(1);
      // A pooled connection that was left in a transaction would swallow later writes.
      const open = `SELECT FROM pg_stat_activity WHERE state LIKE 'idle in transaction%'`;
      expect(await query(sandbox.databaseUrl!, open)).toEqual([]);
    });
  });

  test.each<[string, StoreFault, StoreFault]>([
    ['stopped', killRedis, crashPostgres],
    ['frozen', freezeRedis, freezePostgres],
  ])(
    'SIGTERM ends API and worker while both stores are %s, and their run is kept',
    async (how, redisFault, postgresFault) => {
      const gate = new Gate();
      const runId = await cluster.submit(shop.script(`Stop, ${how}.`, say('Kept.', { pause: { gate } })));
      await cluster.user.stream(runId);
      await gate.reached();
      const exits = await during(redisFault, sandbox, () =>
        during(postgresFault, sandbox, () => Promise.allSettled([api.stop('SIGTERM', 25), worker.stop('SIGTERM', 25)])),
      );
      gate.open();
      await boot();
      expect(exits).toEqual([api, worker].map(() => ({ status: 'fulfilled', value: { code: 0, signal: null } })));
      expect((await cluster.user.ended(runId)).run.final_answer).toBe('Kept.');
    },
    SLOW_MS,
  );
});
