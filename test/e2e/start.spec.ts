import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { Client, PASSWORD } from '../support/client.js';
import { EventStream, stepsOf, textOf } from '../support/event-stream.js';
import { Gate } from '../support/gate.js';
import { occupyPort } from '../support/loopback.server.js';
import { callTool, say } from '../support/model/index.js';
import { EMBEDDED, MODEL_KEY, OFFLINE } from '../support/sandbox.js';
import { createDatabase, query, STORES_BIN } from '../support/stores/index.js';
import { useProcesses } from '../support/use-sandbox.js';

jest.setTimeout(120_000);

const { sandbox, spawn } = useProcesses({ migrated: false });
const { model } = sandbox;
const JWT_SECRET = 'a-secret-of-more-than-thirty-two-characters';

let occupied;
let deadStores;
beforeAll(async () => {
  occupied = await occupyPort();
  deadStores = {
    DATABASE_URL: `postgres://agent:hunter2hunter2@127.0.0.1:${occupied.port}/agentcore`,
    REDIS_URL: `redis://:hunter2hunter2@127.0.0.1:${occupied.port}`,
  };
});
afterAll(() => occupied.release());

/** The one line with which a start is refused. */
async function refusalOf(app, settings = {}) {
  const child = await spawn(app, settings);
  expect({ ...(await child.exited(60)), stderr: child.stderr }).toEqual({
    code: 1,
    signal: null,
    stderr: expect.stringMatching(/^.+\n$/),
  });
  expect(child.output).not.toContain('hunter2');
  return child.stderr;
}

describe('agentcore start', () => {
  it('serves with nothing configured, and keeps data and tokens over Ctrl-C and over a kill', async () => {
    const start = async () => (await spawn('cli', OFFLINE)).healthy();
    const first = await start();
    await first.until(
      'its address and model to be printed',
      () => first.output.includes(`${first.url}/console/`) && /offline/.test(first.output),
    );
    const user = await new Client(first).register();
    const session = await user.newSession(['calculator']);
    const trace = await user.run(session, 'What is 17 * 23?');
    expect(trace.run.final_answer).toContain('391');
    first.signalGroup('SIGINT');
    expect(await first.exited()).toEqual({ code: 0, signal: null });

    const second = await start();
    const returning = new Client(second, user.token);
    expect(await returning.ended(trace.id)).toEqual(trace);
    expect(stepsOf(await returning.frames(trace.id))).toEqual(trace.steps);
    const memory = await returning.expect(201, 'post', '/memory', { content: 'Survives a kill.' });
    await second.stop('SIGKILL');

    const last = new Client(await start(), user.token);
    expect(await last.get('/memory')).toEqual([memory]);
    expect((await last.run(session, 'What is 6 * 7?')).run.final_answer).toContain('42');
  });

  it('logs JSON with no secret in it, keeps its folder private, and stops with a stream open', async () => {
    const app = await (await spawn('cli', { LOG_LEVEL: 'debug' })).healthy();
    const user = await new Client(app).register();
    const { message } = model.on('Go.', () => say('Never finished.', { pause: { gate: new Gate(), after: 1 } }));
    const { run_id, stream_url } = await user.expect(202, 'post', `/sessions/${await user.newSession()}/run`, {
      message,
    });
    const stream = await EventStream.open(app.url + stream_url);
    await stream.sees('content_delta');
    expect(await app.stop()).toEqual({ code: 0, signal: null });
    await stream.toEnd();

    const logs = app.stdout
      .split('\n')
      .filter((line) => line.startsWith('{'))
      .map((line) => JSON.parse(line));
    expect(JSON.stringify(logs)).toContain(run_id);
    for (const secret of [MODEL_KEY, PASSWORD, user.token, stream_url.split('ticket=')[1]])
      expect(app.output).not.toContain(secret);
    expect(statSync(sandbox.dataDir).mode & 0o077).toBe(0);

    // Stopping did not end the run, so it can still be cancelled.
    await new Client(await (await spawn('cli')).healthy(), user.token).expect(204, 'delete', `/runs/${run_id}`);
  });

  // Only the build has the console's and Scalar's bundles.
  it('serves the console, /docs and /scalar with no file from elsewhere', async () => {
    const app = await (await spawn('cli')).healthy();
    const guest = new Client(app);
    for (const path of ['/', '/console']) await guest.request('get', path).expect(302).expect('location', '/console/');
    await guest.request('get', '/console/assets/missing.js').expect(404);
    const { headers } = await guest.request('get', '/console/');
    expect(headers['content-security-policy']).toMatch(/^default-src 'none'(;[a-z-]+ '(self|none)')+$/);
    for (const page of ['/console/', '/console/sessions/1/runs/2', '/docs', '/scalar']) {
      const { text } = await guest.request('get', page).expect(200).expect('content-type', /html/);
      const files = [...text.matchAll(/<(?:script|link)\b[^>]*?\b(?:src|href)=["'](?!data:)([^"']+)/g)];
      expect(files.length).toBeGreaterThan(0);
      for (const [, file] of files) {
        const { origin, pathname } = new URL(file!, app.url + page);
        expect(origin).toBe(app.url);
        await guest.request('get', pathname).expect(200);
      }
    }
  });

  it('refuses a second start on one embedded database, and the first goes on', async () => {
    const first = await (await spawn('cli', EMBEDDED)).healthy();
    expect(await refusalOf('cli', EMBEDDED)).toContain('DATA_DIR');
    await new Client(first).register();
    await first.stop();
  });
});

describe('a start is refused in one line', () => {
  it('for a mistake in the config file that shows only once the queues are open', async () => {
    sandbox.writeConfigFile({ tools: { calculater: { approval: true } } });
    const refusal = await refusalOf('cli', EMBEDDED).finally(() => sandbox.writeConfigFile({}));
    expect(refusal).toContain('tools.calculater');
  });

  it('for a mistake that shows before the queues have their workers', async () => {
    const PROFILING_DIR = join(sandbox.folder, 'a-file');
    writeFileSync(PROFILING_DIR, '');
    expect(await refusalOf('cli', { ...EMBEDDED, PROFILING_DIR })).toContain('PROFILING_DIR');
  });

  it('for a port in use', async () => {
    expect(await refusalOf('cli', { PORT: String(occupied.port) })).toContain('PORT');
  });

  it('for bad settings, from the environment or .env, by name and not by value', async () => {
    const ENV_FILE = join(sandbox.folder, 'bad.env');
    writeFileSync(ENV_FILE, 'JWT_SECRET=hunter2\n');
    const line = await refusalOf('cli', { ENV_FILE, MAX_ITERATIONS: 'hunter2' });
    expect(line).toContain('JWT_SECRET');
    expect(line).toContain('MAX_ITERATIONS');
  });

  it('for a database that cannot be reached', async () => {
    expect(await refusalOf('cli', { ...deadStores, REDIS_URL: sandbox.redis?.url ?? deadStores.REDIS_URL })).toMatch(
      STORES_BIN ? /DATABASE_URL/ : /DATABASE_URL|REDIS_URL/,
    );
  });

  it.each(['api', 'worker'])('for the %s alone, with no stores to share', async (app) => {
    expect(await refusalOf(app, EMBEDDED)).toContain('DATABASE_URL');
  });

  it.each([
    ['a made secret', { JWT_SECRET: undefined }, 'JWT_SECRET'],
    ['the embedded stores', EMBEDDED, 'DATABASE_URL'],
    ['the offline model', OFFLINE, 'OPENAI_API_KEY'],
  ])('in production, for %s', async (_, settings, name) => {
    expect(await refusalOf('cli', { NODE_ENV: 'production', JWT_SECRET, ...deadStores, ...settings })).toContain(name);
  });
});

(STORES_BIN ? describe : describe.skip)('on real stores', () => {
  it('APIs and a worker start at once on an empty database, and a run streams from another API', async () => {
    const settings = {
      NODE_ENV: 'production',
      JWT_SECRET,
      ALLOW_REGISTRATION: 'true',
      DATABASE_URL: await createDatabase(sandbox.databaseUrl!),
    };
    const apps = await Promise.all(
      (['api', 'api', 'worker'] as const).map(async (app) => (await spawn(app, settings)).healthy()),
    );
    const user = await new Client(apps[0]!).register();
    const gate = new Gate();
    const script = model.on(
      'Go.',
      callTool('calculator', { expression: '6 * 7' }),
      say('Forty-two.', { pause: { gate, after: 1 } }),
    );
    const id = await user.submit(await user.newSession(['calculator']), script);
    const stream = await new Client(apps[1]!, user.token).stream(id);
    await stream.sees('content_delta');
    gate.open();

    const frames = await stream.toEnd();
    expect([textOf(frames), stepsOf(frames)]).toEqual(['Forty-two.', (await user.ended(id)).steps]);
    for (const app of apps) expect(await app.stop()).toEqual({ code: 0, signal: null });
  });

  it("in production nobody registers, and a worker's metrics need the token from afar", async () => {
    const settings = {
      NODE_ENV: 'production',
      JWT_SECRET,
      ALLOW_REGISTRATION: undefined,
      METRICS_TOKEN: 'for-metrics',
    };
    const [api, worker] = await Promise.all(
      (['api', 'worker'] as const).map(async (app) => (await spawn(app, settings)).healthy()),
    );
    await new Client(api!).expect(403, 'post', '/auth/register', { email: 'eve@example.com', password: 'long enough' });
    const scrape = (token?) => new Client(worker!, token).request('get', '/metrics').set('x-forwarded-proto', 'https');
    expect([(await scrape()).status, (await scrape('for-metrics')).status]).toEqual([401, 200]);
  });

  it('an API with no worker accepts and cancels runs, and a later worker runs the rest', async () => {
    const user = await new Client(await (await spawn('api', { JWT_SECRET })).healthy()).register();
    const session = await user.newSession();
    const [dropped, kept] = [
      await user.submit(session, 'Never mind.'),
      await user.submit(session, model.on('Hello.', say('Hello.'))),
    ];
    await user.expect(204, 'delete', `/runs/${dropped}`);
    await user.ended(dropped, 'cancelled');
    expect(await user.statusOf(kept)).toBe('queued');
    await (await spawn('worker', { JWT_SECRET })).healthy();
    await user.ended(kept);
  });

  it('a Redis that cannot be reached stops the start', async () => {
    expect(await refusalOf('cli', { REDIS_URL: deadStores.REDIS_URL })).toContain('REDIS_URL');
  });

  it('a wrong database password stops the start', async () => {
    const url = new URL(sandbox.databaseUrl!);
    url.password = 'hunter2hunter2';
    expect(await refusalOf('api', { DATABASE_URL: url.href })).toContain('DATABASE_URL');
  });

  it('a database without pgvector stops the start', async () => {
    const url = await createDatabase(sandbox.databaseUrl!);
    // Hides every extension from this database. The setting came with PostgreSQL 18.
    await query(url, `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET extension_control_path = '/nowhere'`);
    expect(await refusalOf('cli', { DATABASE_URL: url })).toContain('pgvector');
  });
});
