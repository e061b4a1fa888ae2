import { describe, expect, it } from '@jest/globals';
import pg from 'pg';
import { Gate } from '../support/gate.js';
import { say } from '../support/model/index.js';
import { query, STORES_BIN } from '../support/stores/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

// The embedded database has one connection, so nothing in it can wait for a lock.
(STORES_BIN ? describe : describe.skip)('while another connection holds a lock', () => {
  const server = useServer({ settings: { RATE_LIMIT_ENABLED: 'true', RATE_LIMIT_AUTH: '100' } });
  const { model, user, sandbox } = server;

  async function whileLocked(statement: string, work: () => Promise<void>) {
    const holder = new pg.Client(sandbox.databaseUrl);
    await holder.connect();
    await holder.query(`BEGIN; ${statement}`);
    await work().finally(() => holder.end());
  }

  it("a user's flood of submissions holds one connection, and each gets 202 or 429", async () => {
    const gate = new Gate();
    model.otherwise = ({ prompt }) => say('Done.', prompt === 'Heavy.' ? { pause: { gate } } : {});
    const heavy = await server.newUser();
    const [session, { id }] = [await heavy.newSession(), await heavy.get('/auth/me')];
    let flood;
    await whileLocked(`SELECT FROM users WHERE id = '${id}' FOR NO KEY UPDATE`, async () => {
      const submit = () => heavy.request('post', `/sessions/${session}/run`, { message: 'Heavy.' });
      flood = Promise.all(Array.from({ length: 110 }, submit));
      const blocked = () => query(sandbox.databaseUrl!, `SELECT FROM pg_locks WHERE NOT granted`);
      await until('a submission to wait', async () => (await blocked()).length);
      await user.run(await user.newSession(), 'Light.');
      expect(await blocked()).toHaveLength(1);
    });
    const statuses = (await flood).map(({ status }) => status).sort();
    expect(statuses).toEqual([...Array(50).fill(202), ...Array(60).fill(429)]);
    await heavy.expect(204, 'delete', `/sessions/${session}`);
  });

  it('a request that finds every connection in use is told so', async () => {
    await whileLocked('LOCK TABLE memories', async () => {
      // Several times the pool, since each statement that times out hands its connection to a waiting request.
      const answers = await Promise.all(Array.from({ length: 40 }, () => user.request('get', '/memory')));
      expect(answers.map(({ body }) => `${body.error.code}: ${body.error.message}`)).toContain(
        'store_unavailable: Every connection to PostgreSQL is in use. Try again shortly.',
      );
    });
  });

  it('on the memories, a run goes on without them, or ends at its deadline', async () => {
    await user.expect(201, 'post', '/memory', { content: 'Keeps bees.' });
    const session = await user.newSession();
    await whileLocked('LOCK TABLE memories', async () => {
      expect((await user.run(session, model.on('Bees?', say('No.')))).types).toEqual(['llm_call', 'final_answer']);
    });
    await server.restart({ RUN_TIMEOUT: '0.3' });
    await whileLocked('LOCK TABLE memories', async () => {
      expect((await user.run(session, 'Any bees?', 'failed')).run.error.code).toBe('run_timeout');
    });
  });
});
