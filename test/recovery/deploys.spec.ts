import { beforeAll, expect, test } from '@jest/globals';
import { Redis } from 'ioredis';
import pg from 'pg';
import type { AppProcess } from '../support/app-process.js';
import { textOf } from '../support/event-stream.js';
import { Gate } from '../support/gate.js';
import { callTool, say } from '../support/model/index.js';
import { query } from '../support/stores/index.js';
import { until } from '../support/until.js';
import { Cluster, describeOnServers, SLOW_MS } from './cluster.js';

const CLEAN_EXIT = { code: 0, signal: null };

// The tests are the stages of one rolling deploy, in order.
describeOnServers('a deploy', () => {
  // No lease ends in this file, so a run that moves was handed on.
  const cluster = new Cluster({ RUN_LEASE: '600', TOOL_TIMEOUT: '120' });
  const { shop, sandbox } = cluster;
  let oldApi: AppProcess, newApi: AppProcess, oldWorker: AppProcess, newWorker: AppProcess;

  async function countJobs(): Promise<number> {
    const redis = new Redis(sandbox.redis!.url);
    return Number(await redis.get('agentcore:runs:id').finally(() => redis.disconnect()));
  }

  beforeAll(async () => {
    // Holding the migrations' lock makes all four meet at the empty database, however unevenly they boot.
    const holder = new pg.Client(sandbox.databaseUrl);
    await holder.connect();
    try {
      await holder.query(`SELECT pg_advisory_lock(hashtext('agentcore migrations'))`);
      [oldApi, newApi, oldWorker, newWorker] = await Promise.all([
        cluster.spawn('api'),
        cluster.spawn('api'),
        cluster.spawn('worker'),
        cluster.spawn('worker'),
      ]);
      const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`;
      await until('four to wait for the lock', async () => (await holder.query(waiting)).rowCount === 4, 120);
    } finally {
      await holder.end();
    }
  }, SLOW_MS);

  test('many processes start together on an empty database, and each migration runs once', async () => {
    await Promise.all([oldApi, newApi, oldWorker, newWorker].map((app) => app.healthy()));
    const counts = await query(sandbox.databaseUrl!, 'SELECT DISTINCT count(*)::int FROM migrations GROUP BY name');
    expect(counts).toEqual([{ count: 1 }]);
    await (await cluster.connect(newApi)).run(await cluster.newSession(), shop.script('Hello.'));
  });

  test('SIGTERM closes the streams of an API, and a client goes on at another with no frame lost or repeated', async () => {
    const gate = new Gate();
    const runId = await cluster.submit(
      shop.script('Speak.', say('Across two servers.', { pause: { gate, after: 1 } })),
    );
    const stream = await cluster.through(oldApi).stream(runId);
    await stream.sees('content_delta');
    expect(await oldApi.stop()).toEqual(CLEAN_EXIT);
    const before = await stream.toEnd();
    gate.open();
    const frames = [...before, ...(await cluster.user.frames(runId, before.at(-1)!.id))];
    expect(textOf(frames)).toBe('Across two servers.');
    expect(frames).toEqual(await cluster.user.frames(runId));
  });

  test('SIGTERM has a worker stop claiming, hand its runs on at once, finish its tools and exit', async () => {
    const [charging, speaking] = [shop.hold('in flight'), new Gate()];
    const speech = sandbox.model.on('Think.', say('Dropped.', { pause: { gate: speaking } }), say('Handed on.'));
    newWorker.signal('SIGSTOP');
    const inTool = await cluster.submit(shop.script('Charge.', callTool('charge', { order: 'in flight' })));
    const inModel = await cluster.submit(speech);
    await Promise.all([charging.reached(), speaking.reached()]);

    oldWorker.signal('SIGTERM');
    await until('the model call to be dropped', () => speech.requests[0]!.http.dropped);
    const jobsBefore = await countJobs();
    const late = [];
    for (const name of 'abcde') late.push(await cluster.submit(shop.script(`Late ${name}.`)));
    // It may hand back a job that it had already asked for, but must not go on taking them and handing them back.
    expect((await countJobs()) - jobsBefore).toBeLessThanOrEqual(2 * late.length);
    newWorker.signal('SIGCONT');
    expect((await cluster.user.ended(inModel)).run.final_answer).toBe('Handed on.');
    for (const id of late) await cluster.user.ended(id);
    expect(oldWorker.exit).toBeUndefined();

    charging.open();
    expect(await oldWorker.exited()).toEqual(CLEAN_EXIT);
    const { types, errors } = await cluster.user.ended(inTool);
    expect(types).toEqual(['llm_call', 'tool_call', 'tool_result', 'run_resumed', 'llm_call', 'final_answer']);
    expect(errors).toEqual([null]);
    expect(shop.calls('in flight')).toHaveLength(1);
    for (const id of late) expect(oldWorker.output).not.toContain(id);
  });
});
