import { expect, it } from '@jest/globals';
import { Database } from '#database';
import { appendSql } from '../../libs/runs/src/journal/append.sql.js';
import { say } from '../support/model/index.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { model, user } = server;

const ADD_WAITING_RUNS = `
  INSERT INTO runs (session_id, user_id, turn, user_message, is_answer, options, request_id, status, is_parked)
  SELECT session_id, user_id, turn + later, user_message, is_answer, options, request_id, 'waiting', true
  FROM runs, generate_series(1, 10000) AS later WHERE id = $1`;

it('keeps one plan for the commit of steps, also among many unfinished runs', async () => {
  const runId = await user.submit(await user.newSession(), model.on('Hello.', say('Hi.')));
  await user.ended(runId);
  const sql = appendSql({ waits: true, innerRuns: false, outbox: false, usage: false });

  const [plans] = await server.get(Database).transaction(async (connection) => {
    await connection.query(ADD_WAITING_RUNS, [runId]);
    await connection.query('ANALYZE runs');
    // PostgreSQL makes five plans before it considers keeping one.
    for (let count = 0; count < 10; count++) await connection.query(sql, [[runId], '[]', 30]);
    return connection.query('SELECT generic_plans::int FROM pg_prepared_statements WHERE statement = $1', [sql]);
  });

  expect(plans).toEqual({ generic_plans: 5 });
});
