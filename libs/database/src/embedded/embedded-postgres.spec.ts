import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import pg from 'pg';
import { until } from '../../../../test/support/until.js';
import { type EmbeddedPostgres, startEmbeddedPostgres } from './embedded-postgres.js';

const folder = mkdtempSync(join(tmpdir(), 'agentcore-embedded-'));
let database: EmbeddedPostgres;
let pool: pg.Pool;

beforeAll(async () => {
  database = await startEmbeddedPostgres(folder, 100);
  pool = new pg.Pool({ connectionString: database.url, max: 8 });
});

afterAll(async () => {
  await pool.end();
  await database.close();
  rmSync(folder, { recursive: true });
});

test('concurrent clients each get their own result, with large values, shared statement names and errors', async () => {
  const ask = async (n: number) => {
    const text = String(n).repeat(30_000);
    const query = { name: 'echo', text: 'SELECT $1::text AS text, 1 / $2::int AS one', values: [text, n % 7 ? 1 : 0] };
    return pool.query(query).then(
      ({ rows }) => rows[0].text === text,
      ({ code }) => code,
    );
  };
  const numbers = Array.from({ length: 300 }, (_, n) => n);
  expect(await Promise.all(numbers.map(ask))).toEqual(numbers.map((n) => (n % 7 ? true : '22012')));
});

test('a client that drops in a transaction is rolled back, and the others go on', async () => {
  await pool.query('CREATE TABLE notes (text text)');
  const client = await pool.connect();
  await client.query(`BEGIN; INSERT INTO notes VALUES ('half done')`);
  const counted = pool.query('SELECT count(*)::int FROM notes');
  client.release(true);
  expect((await counted).rows).toEqual([{ count: 0 }]);
});

test('a notification reaches the listener, not the sender', async () => {
  const listener = await pool.connect();
  await listener.query('LISTEN news');
  const heard = once(listener, 'notification');
  await pool.query(`SELECT pg_notify('news', 'hello')`);
  expect((await heard)[0].payload).toBe('hello');
  listener.release(true);
});

test('a wrong password is refused', async () => {
  const client = new pg.Client(Object.assign(new URL(database.url), { password: 'wrong' }).href);
  await expect(client.connect()).rejects.toThrow(/terminated/);
});

test('the space of deleted rows is given back', async () => {
  const size = async () => Number((await pool.query(`SELECT pg_relation_size('drafts') AS size`)).rows[0].size);
  await pool.query('CREATE TABLE drafts AS SELECT generate_series(1, 5000) AS n');
  expect(await size()).toBeGreaterThan(100_000);
  await pool.query('DELETE FROM drafts');
  await until('a vacuum', async () => (await size()) === 0);
});
