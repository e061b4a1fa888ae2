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
import { configOf, EMAIL, SETTINGS } from './installation.js';

const [checkout, file] = process.argv.slice(2) as [string, string];
const TABLES = ['users', 'api_keys', 'sessions', 'runs', 'steps', 'memories'];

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
  await release.until('its start', () => user.get('/health').catch(() => false));
  await user.register({ email: EMAIL, username: 'Ada' });
  await user.expect(201, 'post', '/auth/api-keys', { name: 'Backend' });
  for (const content of ['Keeps bees.', '사용자는 서울에 산다']) await user.expect(201, 'post', '/memory', { content });
  const newSession = () =>
    user.newSession(['calculator', 'charge', 'refund'], { system_prompt: 'Be brief.', grounding: 'verified' });
  const sessions = { talk: await newSession(), parked: await newSession(), cut: await newSession() };

  outside.on('POST /refund', () => ({ body: 'Refunded.' }));
  const refund = () => model.on('Refund.', callTool('refund'), say('Done.'));
  const approved = await user.submit(sessions.talk, refund());
  await user.expect(204, 'post', await user.parked(approved), { approved: true });
  const ended = [
    await user.ended(approved),
    await user.run(
      sessions.talk,
      model.on('417 * 23?', callTool('calculator', { expression: '417 * 23' }), say('Worked out.')),
    ),
    await user.run(sessions.talk, model.on('Fail.', httpError(400)), 'failed'),
    await user.run(sessions.talk, model.on('Weather?', callTool('ask_user', { question: 'Where?' })), 'needs_input'),
  ].map(({ id }) => id);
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
    ...[...ended, parked].flatMap((id) => [`/runs/${id}/status`, `/runs/${id}/steps`]),
  ];
  const said = Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await user.get(path)])));

  outside.on('POST /charge', () => new Gate().pass().then(() => ({})));
  const cut = await user.submit(sessions.cut, model.on('Charge.', callTool('charge')));
  const queued = await user.submit(sessions.cut, 'Next.');
  await until('the charge to start', () => outside.requests.some(({ path }) => path === '/charge'));
  await release.stop('SIGKILL');

  const rows = {};
  for (const table of TABLES)
    [{ json_agg: rows[table] }] = await query(sandbox.databaseUrl!, `SELECT json_agg(${table}) FROM ${table}`);
  writeFileSync(
    file,
    `${JSON.stringify({ token: user.token, sessions, runs: { approved, parked, cut, queued }, said, rows })}\n`,
  );
} finally {
  await release.stop('SIGKILL');
  await sandbox.stop();
}
