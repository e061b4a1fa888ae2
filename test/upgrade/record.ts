// Fills a database with a release's own code, and saves its rows and what its API said of them.
// STORES_BIN=… npx tsx test/upgrade/record.ts BUILT_CHECKOUT_OF_THE_RELEASE test/upgrade/format-N.json
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Child } from '../support/child.js';
import { Client } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { freePort } from '../support/loopback.server.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { Sandbox } from '../support/sandbox.js';
import { query } from '../support/stores/index.js';
import { until } from '../support/until.js';
import { configOf, EMAIL, FEES, KEYED_MESSAGE, SETTINGS, submitKeyed } from './installation.js';

const [checkout, file] = process.argv.slice(2) as [string, string];
const TABLES = `SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p')
  AND NOT relispartition AND relname <> 'migrations' ORDER BY relname`;

const sandbox = await new Sandbox().start();
const { model, outside } = sandbox;
sandbox.writeConfigFile(configOf(outside));
const PORT = String(await freePort());
const env = sandbox.settings({ ...SETTINGS, PORT });
const release = new Child(process.execPath, [resolve(checkout, 'dist/apps/cli/src/main.js'), 'start'], {
  cwd: sandbox.folder,
  env,
});
try {
  const user = new Client({ url: `http://127.0.0.1:${PORT}` });
  // The client's own way to wait holds a trace to today's rules.
  const ended = (id: string) =>
    until('an ending', async () => (await user.get(`/runs/${id}/status`)).completed_at && id);
  const run = async (session: string, said: ReturnType<typeof model.on>) => ended(await user.submit(session, said));
  await release.until('its start', () => user.get('/health').catch(() => false));
  await user.register({ email: EMAIL, username: 'Ada' });
  await user.expect(201, 'post', '/auth/api-keys', { name: 'Backend' });
  for (const content of ['Keeps bees.', '사용자는 서울에 산다']) await user.expect(201, 'post', '/memory', { content });
  const newSession = () =>
    user.newSession(['calculator', 'charge', 'refund'], { system_prompt: 'Be brief.', grounding: 'verified' });
  const sessions = {
    talk: await newSession(),
    parked: await newSession(),
    cut: await newSession(),
    keyed: await newSession(),
  };

  outside.on('POST /refund', () => ({ body: 'Refunded.' }));
  const refund = () => model.on('Refund.', callTool('refund'), say('Done.'));
  const approved = await user.submit(sessions.talk, refund());
  await user.expect(204, 'post', await user.parked(approved), { approved: true });
  const endedIds = [
    await ended(approved),
    await run(
      sessions.talk,
      model.on('417 * 23?', callTool('calculator', { expression: '417 * 23' }), say('Worked out.')),
    ),
    await run(sessions.talk, model.on('Fail.', httpError(400))),
    await run(sessions.talk, model.on('Weather?', callTool('ask_user', { question: 'Where?' }))),
  ];
  model.on(KEYED_MESSAGE, say('Once.'));
  const keyed = (await submitKeyed(user, sessions.keyed)).run_id;
  await ended(keyed);
  await user.expect(200, 'put', '/knowledge/help/documents/fees', { title: 'Fees', text: FEES });
  const parked = await user.submit(sessions.parked, refund());
  await user.parked(parked);
  const paths = [
    ...[
      '/auth/me',
      '/auth/api-keys',
      '/memory',
      '/sessions',
      `/sessions/${sessions.talk}`,
      `/sessions/${sessions.talk}/messages`,
    ],
    ...[...endedIds, parked].flatMap((id) => [`/runs/${id}/status`, `/runs/${id}/steps`]),
  ];
  const said = Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await user.get(path)])));

  outside.on('POST /charge', () => new Gate().pass().then(() => ({})));
  const cut = await user.submit(sessions.cut, model.on('Charge.', callTool('charge')));
  const queued = await user.submit(sessions.cut, 'Next.');
  await until('the charge to start', () => outside.requests.some(({ path }) => path === '/charge'));
  await release.stop('SIGKILL');

  const rows = {};
  for (const { relname: table } of await query(sandbox.databaseUrl!, TABLES)) {
    const [{ json_agg }] = await query(sandbox.databaseUrl!, `SELECT json_agg(${table}) FROM ${table}`);
    if (json_agg) rows[table] = json_agg;
  }
  writeFileSync(
    file,
    `${JSON.stringify({ token: user.token, sessions, runs: { approved, parked, cut, queued, keyed }, said, rows })}\n`,
  );
} finally {
  await release.stop('SIGKILL');
  await sandbox.stop();
}
