import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { PGlite } from '@electric-sql/pglite';
import { vector } from '@electric-sql/pglite-pgvector';
import { MIGRATIONS } from '../../libs/database/src/migrate.js';
import type { Json } from '../support/json.js';

const FORMAT_2 = MIGRATIONS.findIndex(({ name }) => name.startsWith('StableRequests'));
const ID = '00000000-0000-4000-8000-00000000000a';
const RESULTS = [
  [null, 'Paid {0}. The tool may have acted', 'done'],
  ['denied', 'No.', 'none'],
  ['timeout', 'No result.', 'unknown'],
  ['failed', 'The tool failed: it answered 423. Locked', 'none'],
  ['failed', 'The tool failed: it answered 408. Slow', 'unknown'],
  ['failed', 'The tool failed: it threw an error. The tool may have acted, so check.', 'unknown'],
  ['failed', 'The tool failed: its server, crm, gave no result: aaa\n[truncated]', 'unknown'],
  ['failed', 'The tool failed: no such card', 'done'],
] as const;
/** Each way in which a result was stored. */
const STORED = RESULTS.flatMap(([error, result, outcome]) =>
  [
    { call_id: 'a', name: 'pay', result, error, duration_ms: 0 },
    [0, 'a', 'pay', result, error, 0],
    [{ error, result, duration_ms: 0 }, 'a', 'pay'],
  ].map((payload) => ({ payload, expected: { call_id: 'a', name: 'pay', result, error, duration_ms: 0, outcome } })),
);
const TOLD = { name: 'pay', arguments: { z: 1, outcome: {} }, error: 'timeout', result: 'Late.' };

let database: PGlite;
const rowsOf = async (sql: string): Promise<Json[]> => (await database.query(sql)).rows;

async function migrate(migrations: typeof MIGRATIONS): Promise<void> {
  const query = async (sql, values) =>
    (values ? await database.query(sql, values) : (await database.exec(sql)).at(-1))?.rows;
  for (const Migration of migrations) await new Migration().up({ query } as Json);
}

beforeAll(async () => {
  database = await PGlite.create({ extensions: { vector } });
  await database.exec('CREATE EXTENSION vector');
  await migrate(MIGRATIONS.slice(0, FORMAT_2));
  await database.exec(`
    INSERT INTO users (id) VALUES ('${ID}');
    INSERT INTO sessions (id, user_id) VALUES ('${ID}', '${ID}');
    INSERT INTO specs (id, body) VALUES ('version', '{"public": false}');
    INSERT INTO runs (id, session_id, user_id, turn, user_message, is_answer, request_id, agent, spec_id, trigger, options)
      VALUES ('${ID}', '${ID}', '${ID}', 1, '', false, '', 'risk', 'version', 'result', '${JSON.stringify({ outcome: TOLD })}');
    INSERT INTO outbox (run_id, topic, payload) VALUES ('${ID}', 'early_result', '{"call_id":"a","outcome":{"error":null,"result":"1"}}');
    INSERT INTO memories (user_id, content, content_hash, lexemes, source_run_id)
      VALUES ('${ID}', 'By hand', 'a', '', NULL), ('${ID}', 'By the agent', 'b', '', '${ID}');
  `);
  const sql = `INSERT INTO steps (run_id, seq, size, occurred_at, step_type, payload) VALUES ('${ID}', $1, 0, now(), 'tool_result', $2::text::json)`;
  for (const [index, { payload }] of STORED.entries()) await database.query(sql, [index + 1, JSON.stringify(payload)]);
  await migrate(MIGRATIONS.slice(FORMAT_2));
}, 120_000);
afterAll(() => database.close());

test('each stored result gains its outcome, and nothing else changes', async () => {
  const steps = await rowsOf('SELECT * FROM steps ORDER BY seq');
  expect(steps.map((row) => row.payload)).toEqual(STORED.map(({ expected }) => expected));
  const [{ options, has_doubts }] = await rowsOf('TABLE runs');
  expect([JSON.stringify(options.outcome), has_doubts]).toEqual([
    JSON.stringify({ outcome: 'unknown', ...TOLD }),
    true,
  ]);
  expect((await rowsOf('TABLE outbox'))[0].payload.outcome).toEqual({ outcome: 'done', error: null, result: '1' });
});

test("a private agent's memories become private", async () => {
  expect(await rowsOf('SELECT content FROM memories WHERE is_private')).toEqual([{ content: 'By the agent' }]);
});
