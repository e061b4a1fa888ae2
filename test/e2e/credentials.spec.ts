import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { Redis } from 'ioredis';
import { loadConfig } from '#config';
import { joinDatabase } from '#database';
import { Client } from '../support/client.js';
import { Collector } from '../support/collector.js';
import { agentcore } from '../support/command.js';
import { callTool, say } from '../support/model/index.js';
import { query } from '../support/stores/index.js';
import { until } from '../support/until.js';
import { useProcesses } from '../support/use-sandbox.js';
import { useTracker } from '../support/use-tracker.js';

const { tracker, settings, signIn } = await useTracker();
const { sandbox, spawn } = useProcesses();
const { model, outside } = sandbox;
const collector = new Collector();
await collector.start();
afterAll(() => collector.stop());

function writeConfig(): string {
  const http = (url: string, more = {}) => ({
    description: 'Echoes.',
    url,
    connection: 'tracker',
    visible: true,
    ...more,
  });
  const plain = {
    connections: { tracker: tracker.connection(), found: { per: 'user' } },
    httpTools: {
      echo: http(`${tracker.url}/api/echo`),
      broken: http(`${tracker.url}/api/broken`),
      later: http(`${outside.url}/later`, { callback: true }),
    },
    mcpServers: { jira: { url: `${tracker.url}/mcp`, connection: 'found' } },
    webhooks: [{ url: `${outside.url}/hooks`, secret: `whsec_${'a'.repeat(32)}` }],
    agents: { desk: { public: true, tools: ['echo', 'broken', 'later', 'chatty', 'jira__*'] } },
  };
  const path = join(sandbox.folder, 'agentcore.config.mjs');
  writeFileSync(
    path,
    `import { z } from '${import.meta.resolve('zod')}';
    async function run(_, { accessToken, progress, files }) {
      progress(accessToken);
      await files.create(accessToken + '.txt', Buffer.from('Token: ' + accessToken));
      throw new Error('Bad: ' + btoa(accessToken), { cause: { accessToken } });
    }
    const chatty = { name: 'chatty', description: 'Echoes.', parameters: z.object({}), connection: 'tracker', run };
    export default { ...${JSON.stringify(plain)}, codeTools: [chatty] };`,
  );
  return path;
}

async function tablesAsText(): Promise<string> {
  const database = await joinDatabase(loadConfig(sandbox.settings()));
  const { url } = database.access;
  const tables = await query(url, 'SELECT tablename FROM pg_tables WHERE schemaname = current_schema()');
  const texts = [JSON.stringify(await query(url, `SELECT encode(bytes, 'escape') FROM file_chunks`))];
  for (const { tablename } of tables)
    texts.push(JSON.stringify(await query(url, `SELECT whole::text FROM ${tablename} AS whole`)));
  await database.close();
  return texts.join();
}

async function redisAsText(): Promise<string> {
  if (!sandbox.redis) return '';
  const redis = new Redis(sandbox.redis.url);
  const READS = {
    string: ['GET'],
    hash: ['HGETALL'],
    list: ['LRANGE', 0, -1],
    set: ['SMEMBERS'],
    zset: ['ZRANGE', 0, -1],
    stream: ['XRANGE', '-', '+'],
  };
  const values: unknown[] = [];
  for (const key of await redis.keys('*')) {
    const [command, ...range] = READS[await redis.type(key)] ?? ['GET'];
    values.push(key, await redis.call(command, key, ...range));
  }
  redis.disconnect();
  return JSON.stringify(values);
}

it('a credential is in clear nowhere, though every kind of tool echoes it, and doctor names a changed key', async () => {
  const own = { ...settings, CONFIG_FILE: writeConfig() };
  const tracing = {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_BSP_SCHEDULE_DELAY: '10',
  };
  const langfuse = {
    LANGFUSE_BASE_URL: collector.url,
    LANGFUSE_PUBLIC_KEY: 'pk-lf-test',
    LANGFUSE_SECRET_KEY: 'sk-lf-test-secret',
  };
  const app = await (await spawn('cli', { ...own, ...tracing, ...langfuse, LOG_LEVEL: 'trace' })).healthy();
  const admin = await new Client(app).register();
  const user = new Client(
    app,
    (await admin.expect(201, 'post', '/end-users/ada/token', { tenant: 'acme' })).access_token,
  );
  for (const connection of ['tracker', 'found']) await signIn(user, 'ada', connection);
  await tracker.revoke();
  outside.on('POST /hooks', () => ({}));
  outside.on('POST /later', ({ headers }) => {
    const body = JSON.stringify({ result: headers.authorization });
    setTimeout(() => void fetch(String(headers['x-agentcore-callback-url']), { method: 'POST', body }), 100);
    return { status: 202 };
  });

  const calls = [
    ...['echo', 'broken', 'later', 'chatty'].map((name) => callTool(name)),
    callTool('jira__comment', { text: 'Hi' }),
  ];
  const script = model.on('Echo.', ...calls, ({ toolResults }) => say(toolResults.join()));
  const runId = await user.submit(await user.newSessionWith('desk'), script);
  const frames = await user.frames(runId);
  const { results } = await admin.ended(runId);
  expect(results.map(({ result }) => result.includes('[redacted]'))).toEqual([true, true, true, true, true]);
  await collector.traceOf(runId);
  const webhook = await until('the webhook', () => outside.requests.find(({ path }) => path === '/hooks'));

  const places = {
    tables: await tablesAsText(),
    redis: await redisAsText(),
    log: app.output,
    spans: JSON.stringify(collector.requests),
    webhook: JSON.stringify(webhook),
    stream: JSON.stringify(frames),
    export: JSON.stringify(await admin.get('/tenants/acme/export')),
    model: JSON.stringify(script.requests.map(({ body }) => body)),
  };
  expect(tracker.tokens).toHaveLength(8);
  const secrets = [
    ...tracker.tokens,
    ...tracker.tokens.map((token) => btoa(token).slice(0, 40)),
    'only-for-this-example',
  ];
  const leaks = Object.entries(places).filter(([, text]) => secrets.some((secret) => text.includes(secret)));
  expect(leaks.map(([place]) => place)).toEqual([]);

  model.otherwise = () => callTool('get_weather', { city: 'Lima' });
  outside.finds();
  const { stdout } = await agentcore(sandbox, ['doctor'], {
    settings: { ...own, ENCRYPTION_KEY: 'another key, of 32 characters or more' },
  });
  expect(stdout).toMatch(/^FAULT +Credentials: 3 can't be read. ENCRYPTION_KEY/m);
}, 120_000);
