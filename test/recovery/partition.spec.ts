import { afterAll, expect, test } from '@jest/globals';
import { Gate } from '../support/gate.js';
import { say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { Cluster, describeOnServers, SLOW_MS } from './cluster.js';
import { DatabaseProxy } from './database-proxy.js';

describeOnServers('after a partition has left the connections to Redis silent', () => {
  const cluster = new Cluster({});
  const proxy = new DatabaseProxy();
  afterAll(() => proxy.stop());

  test(
    'titles and live deltas come back',
    async () => {
      const { model, redis } = cluster.sandbox;
      await proxy.start(redis!.url);
      const settings = { REDIS_URL: proxy.url };
      const [api] = await Promise.all([cluster.start('api', settings), cluster.start('worker', settings)]);
      const user = await cluster.connect(api);
      model.utility = () => say('A title');
      async function getsTitle(): Promise<void> {
        const session = await user.newSession([], { name: undefined });
        await user.run(session, model.on('Hi.', say('Hello.')));
        await until('a title', async () => (await user.get(`/sessions/${session}`)).name, 60);
      }
      await getsTitle();
      proxy.silence();
      await getsTitle();

      const [started, never] = [new Gate(), new Gate()];
      const script = model.on('Talk.', () =>
        started.pass().then(() => say('Some words.', { pieceLength: 4, pause: { gate: never, after: 2 } })),
      );
      const stream = await user.stream(await user.submit(await user.newSession(), script));
      started.open();
      expect((await stream.sees('content_delta')).data.delta).toMatch(/^Some/);
      stream.close();
    },
    SLOW_MS,
  );
});
