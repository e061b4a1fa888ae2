import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { DataSource } from 'typeorm';
import { startEmbeddedPostgres } from '../../libs/database/src/embedded/embedded-postgres.js';
import { MIGRATIONS } from '../../libs/database/src/migrate.js';
import { Client } from '../support/client.js';
import { stepsOf } from '../support/event-stream.js';
import { callTool, say } from '../support/model/index.js';
import { useProcesses } from '../support/use-sandbox.js';
import { configOf, EMAIL, SETTINGS } from './installation.js';

const { sandbox, spawn } = useProcesses({ migrated: false });
const { model, outside } = sandbox;
const { token, sessions, runs, said, rows } = JSON.parse(readFileSync('test/upgrade/format-1.json', 'utf8'));

/** Leaves the database as the release did: its schema, and the rows that `record.ts` saved. */
async function restoreRelease() {
  const embedded = sandbox.databaseUrl ? undefined : await startEmbeddedPostgres(sandbox.dataDir);
  const url = sandbox.databaseUrl ?? embedded!.url;
  const database = await new DataSource({
    type: 'postgres',
    url,
    migrations: MIGRATIONS.slice(0, 1),
    installExtensions: false,
  }).initialize();
  await database.query('CREATE EXTENSION IF NOT EXISTS vector');
  await database.runMigrations();
  for (const [table, saved] of Object.entries<object[]>(rows)) {
    const columns = Object.keys(saved[0]!).filter((name) => name !== 'embedding_size');
    await database.query(
      `INSERT INTO ${table} (${columns}) SELECT ${columns} FROM json_populate_recordset(null::${table}, $1)`,
      [JSON.stringify(saved)],
    );
    if (columns.includes('position')) await database.query(`SELECT setval('${table}_position_seq', 100)`);
  }
  await database.destroy();
  await embedded?.close();
}

test('what format 1 stored opens whole, and its unfinished runs end', async () => {
  await restoreRelease();
  sandbox.writeConfigFile(configOf(outside));
  outside.on('POST /refund', () => ({ body: 'Refunded.' }));
  model.otherwise = () => say('Done.');
  const server = await (await spawn('cli', SETTINGS)).healthy();
  const user = new Client(server, token);

  for (const [path, body] of Object.entries<object>(said))
    expect({ [path]: await user.get(path) }).toMatchObject({ [path]: body });
  await new Client(server).logIn(EMAIL).expect(200);
  expect((await user.get('/auth/me')).role).toBe('member');
  expect(stepsOf(await user.frames(runs.approved))).toMatchObject(said[`/runs/${runs.approved}/steps`]);
  expect(await user.get('/runs')).toHaveLength(rows.runs.length);
  expect(await user.get('/approvals?status=decided')).toMatchObject([{ run_id: runs.approved, approved: true }]);
  expect(await user.get('/approvals')).toMatchObject([{ run_id: runs.parked, name: 'refund' }]);

  await user.expect(204, 'post', await user.parked(runs.parked), { approved: true });
  expect((await user.ended(runs.parked)).errors).toEqual([null]);
  expect((await user.ended(runs.cut)).errors).toEqual(['outcome_unknown']);
  await user.ended(runs.queued);
  expect(outside.requests.map(({ path }) => path)).toEqual(['/refund']);

  const answer = model.on('Lima.', callTool('calculator', { expression: '9591 + 1' }), say('Done.'));
  expect((await user.run(sessions.talk, answer)).errors).toEqual([null]);
  expect([answer.requests[0]!.toolResults.at(-1), answer.requests[0]!.system]).toEqual([
    expect.stringMatching(/\nLima\.$/),
    expect.stringContaining('Be brief.'),
  ]);
  expect(await user.get('/memory/search?q=bee')).toMatchObject([{ content: 'Keeps bees.' }]);
}, 180_000);
