import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { DataSource } from 'typeorm';
import { startEmbeddedPostgres } from '../../libs/database/src/embedded/embedded-postgres.js';
import { MIGRATIONS } from '../../libs/database/src/migrate.js';
import { Client } from '../support/client.js';
import { stepsOf } from '../support/event-stream.js';
import type { Json } from '../support/json.js';
import { callTool, say } from '../support/model/index.js';
import type { Sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { useProcesses } from '../support/use-sandbox.js';
import { configOf, EMAIL, SETTINGS, submitKeyed } from './installation.js';

/** Leaves the database as the release did: its schema, and the rows that `record.ts` saved. */
async function restore(sandbox: Sandbox, rows: Record<string, Json[]>, migrations: number): Promise<void> {
  const embedded = sandbox.databaseUrl ? undefined : await startEmbeddedPostgres(sandbox.dataDir);
  const database = await new DataSource({
    type: 'postgres',
    url: sandbox.databaseUrl ?? embedded!.url,
    migrations: MIGRATIONS.slice(0, migrations),
    installExtensions: false,
  }).initialize();
  await database.query('CREATE EXTENSION IF NOT EXISTS vector');
  await database.runMigrations();
  await database.transaction(async (connection) => {
    // So that the tables may be filled in any order.
    await connection.query('SET LOCAL session_replication_role = replica');
    for (const { id } of rows.knowledge_bases ?? []) {
      for (const table of ['knowledge_passages', 'knowledge_vectors'])
        await connection.query(`CREATE TABLE ${table}_${id} PARTITION OF ${table} FOR VALUES IN (${id})`);
    }
    for (const [table, saved] of Object.entries(rows)) {
      const columns = Object.keys(saved[0]).filter((name) => name !== 'embedding_size');
      await connection.query(
        `INSERT INTO ${table} (${columns}) SELECT ${columns} FROM json_populate_recordset(null::${table}, $1)`,
        [JSON.stringify(saved)],
      );
    }
    await connection.query("SELECT setval(oid, 1000) FROM pg_class WHERE relkind = 'S' AND relname NOT LIKE 'migr%'");
  });
  await database.destroy();
  await embedded?.close();
}

/** `migrations` is how many the format's release had. */
export function testOpensWhole(format: number, migrations: number): void {
  const { sandbox, spawn } = useProcesses({ migrated: false });
  const { model, outside } = sandbox;
  const { token, sessions, runs, said, rows } = JSON.parse(readFileSync(`test/upgrade/format-${format}.json`, 'utf8'));

  test(`what format ${format} stored opens whole, and its unfinished runs end`, async () => {
    await restore(sandbox, rows, migrations);
    sandbox.writeConfigFile(configOf(outside));
    outside.on('POST /refund', () => ({ body: 'Refunded.' }));
    model.otherwise = () => say('Done.');
    const server = await (await spawn('cli', SETTINGS)).healthy();
    const user = new Client(server, token);

    for (const [path, body] of Object.entries<object>(said))
      expect({ [path]: await user.get(path) }).toMatchObject({ [path]: body });
    await new Client(server).logIn(EMAIL).expect(200);
    expect((await user.get('/auth/me')).role).toBe(format === 1 ? 'member' : 'admin');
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
    expect(await user.get('/memory/search?q=서울')).toMatchObject([{ content: '사용자는 서울에 산다' }]);
    if (format === 1) return;

    expect((await submitKeyed(user, sessions.keyed)).run_id).toBe(runs.keyed);
    const found = (query: string) => user.get(`/knowledge/help/search?limit=1&q=${query}`);
    await until('the new passages', async () => !(await found('waive')).length);
    expect((await found('item140'))[0].text).toMatch(/^## Premium\n\n\| Item \| Fee \|\n[^]*\| item140 \| 140 \|/);
  }, 180_000);
}
