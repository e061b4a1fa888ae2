import { beforeAll, expect, test } from '@jest/globals';
import { Redis } from 'ioredis';
import type { AppProcess } from '../support/app-process.js';
import { stepsOf, textOf } from '../support/event-stream.js';
import { Gate } from '../support/gate.js';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { until } from '../support/until.js';
import { Cluster, describeOnServers, SLOW_MS } from './cluster.js';

const HEAP_MB = 160;
const STALLED_READERS = 30;

describeOnServers('streams under stress', () => {
  const cluster = new Cluster({ TOOL_TIMEOUT: '120', CONTEXT_TOKENS: '10000000' });
  const { shop } = cluster;
  let api: AppProcess;
  let doomed: AppProcess;

  beforeAll(async () => {
    [api, doomed] = await Promise.all([
      cluster.start('api', { NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` }),
      cluster.start('api'),
      cluster.start('worker'),
    ]);
    await cluster.connect(api);
  }, SLOW_MS);

  test('a client resumes on another process after kill -9, and after any frame, with none lost or repeated', async () => {
    const gate = new Gate();
    const answer = say('An answer in several pieces.', { pause: { gate, after: 2 } });
    const runId = await cluster.submit(shop.script('Speak.', callTool('charge', { order: 'one' }), answer));
    const stream = await cluster.through(doomed).stream(runId);
    stream.response.on('error', () => undefined);
    await stream.sees('content_delta');
    await doomed.stop('SIGKILL');
    const before = await stream.toEnd();
    const resumed = await cluster.user.stream(runId, before.at(-1)!.id);
    gate.open();
    const frames = [...before, ...(await resumed.toEnd())];

    expect(textOf(frames)).toBe(answer.content);
    expect(stepsOf(frames)).toEqual((await cluster.user.ended(runId)).steps);
    for (const [index, { id }] of frames.slice(0, -1).entries())
      expect(await cluster.user.frames(runId, id)).toEqual(frames.slice(index + 1));
  });

  test(
    'stalled readers of a 12 MB trace cost bounded memory, delay nobody, and then get all of it',
    async () => {
      const orders = Array.from({ length: 60 }, (_, index) => `large ${index}`);
      for (const order of orders) shop.results.set(order, order.padEnd(200_000, ' text'));
      const gate = new Gate();
      const calls = callTools(...orders.map((order) => toolCall('lookup', { order })));
      const runId = await cluster.submit(shop.script('Fetch it all.', { ...calls, pause: { gate } }));
      // Together they are owed more than twice the heap that the API is allowed.
      const stalled = await Promise.all(Array.from({ length: STALLED_READERS }, () => cluster.user.stream(runId)));
      for (const { response } of stalled) response.pause();
      const live = await cluster.user.stream(runId);
      gate.open();

      const seen = stepsOf(await live.toEnd(120));
      const { steps, results } = await cluster.user.ended(runId);
      expect(results.map(({ result }) => result.length)).toEqual(orders.map(() => 200_000));
      expect(seen).toEqual(steps);
      expect(stepsOf(await (await cluster.user.stream(runId)).toEnd(120))).toEqual(steps);
      const [woken, ...rest] = stalled;
      expect(stepsOf(woken!.frames).length).toBeLessThan(steps.length);
      woken!.response.resume();
      expect(stepsOf(await woken!.toEnd(120))).toEqual(steps);
      for (const stream of rest) stream.close();
      expect(api.exit).toBeUndefined();
    },
    SLOW_MS,
  );

  test('a delta that Redis lost from a long reply costs a replay none of the later replies', async () => {
    const { id, steps } = await cluster.user.ended(
      await cluster.submit(shop.script('Go on.', callTool('lookup', { order: 'gap' }))),
    );
    // Rewrites the log as if the first reply had been more deltas than one read takes, and had lost its first.
    const [redis, key] = [new Redis(cluster.sandbox.redis!.url), `run:${id}:deltas`];
    const later = await redis.xrange(key, '1-0', '+');
    const rewrite = redis.multi().del(key);
    for (let n = 2; n < 250; n++) {
      const frame = { seq: 0, n, event: 'content_delta', data: { iteration: 0, delta: 'x' } };
      rewrite.xadd(key, `0-${n}`, 'frame', JSON.stringify(frame));
    }
    for (const [entryId, fields] of later) rewrite.xadd(key, entryId, ...fields);
    await rewrite.exec().finally(() => redis.disconnect());

    const frames = await cluster.user.frames(id);
    expect([textOf(frames), stepsOf(frames)]).toEqual(['All done.', steps]);
  });

  test('a quiet stream gets heartbeats, which are no frames', async () => {
    const gate = new Gate();
    const runId = await cluster.submit(shop.script('Be quiet.', say('At last.', { pause: { gate } })));
    const stream = await cluster.user.stream(runId);
    await until('a heartbeat', () => stream.comments.length, 30);
    expect(stream.frames).toEqual([]);
    gate.open();
    expect(await stream.toEnd()).toEqual(await cluster.user.frames(runId));
  });
});
