import { randomBytes } from 'node:crypto';
import { afterEach, describe, expect, test } from '@jest/globals';
import { Redis as RedisClient } from 'ioredis';
import { loadConfig } from '#config';
import { messageOf, StartError } from '#core';
import { storeChecks } from '../../apps/cli/src/doctor/store.checks.js';
import { startAll } from '../../apps/cli/src/start-all.js';
import { withModules } from '../../apps/cli/src/with-modules.js';
import { Client } from '../support/client.js';
import { textOf } from '../support/event-stream.js';
import { freePort } from '../support/loopback.server.js';
import { say } from '../support/model/index.js';
import type { Settings } from '../support/sandbox.js';
import { Certificate, createDatabase, PgBouncer, POOLER_BIN, Postgres, query, Redis } from '../support/stores/index.js';
import { until } from '../support/until.js';
import { useProcesses } from '../support/use-sandbox.js';
import { describeOnServers } from './cluster.js';

const PASSWORD = 'a-password-that-stays-secret';

const newName = (): string => `tenant_${randomBytes(6).toString('hex')}`;

function withParts(url: string, parts: Partial<URL>): string {
  return Object.assign(new URL(url), parts).href;
}

describeOnServers('stores as clouds provide them', () => {
  const { sandbox, spawn } = useProcesses();
  const made: { remove(): unknown }[] = [];
  afterEach(() => Promise.all(made.splice(0).map((each) => each.remove())));

  function throwaway<T extends { remove(): unknown }>(thing: T): T {
    made.push(thing);
    return thing;
  }

  const configOf = (settings: Settings) => loadConfig(sandbox.settings({ LOG_LEVEL: 'silent', ...settings }));

  function doctorsFaults(settings: Settings): Promise<string[]> {
    return withModules(configOf(settings), {}, async (app) => {
      const faults: string[] = [];
      for (const check of storeChecks(app))
        await check.run(new AbortController().signal).catch((error) => faults.push(messageOf(error)));
      return faults;
    });
  }

  /** The start must stop, and the doctor find that one fault in the same words. */
  async function expectRefusal(settings: Settings, words: RegExp): Promise<void> {
    const faults = await doctorsFaults(settings);
    const error = await startAll(configOf(settings)).then(
      (service) => service.stop(),
      (error) => error,
    );
    expect(error).toBeInstanceOf(StartError);
    expect(error.message).toMatch(words);
    expect(error.message).toContain(Object.keys(settings)[0]);
    expect(error.message).not.toContain(PASSWORD);
    expect(faults).toEqual([error.message]);
  }

  /** Streams runs side by side, finds a memory by its vector, and wants no warning from any library. */
  async function expectToWork(settings: Settings): Promise<void> {
    const app = await (await spawn('cli', { LOG_LEVEL: 'warn', ...settings })).healthy();
    const user = await new Client(app).register();
    sandbox.model.otherwise = () => say('All is well.');
    const streamRun = async () => textOf(await user.frames(await user.submit(await user.newSession(), 'Hello.')));
    expect(await Promise.all(Array.from({ length: 12 }, streamRun))).toEqual(Array(12).fill('All is well.'));

    sandbox.model.embedder.synonyms.set('automobile', 'car');
    for (const content of ['Drives a green car.', 'Prefers jasmine tea.', 'Grows tomatoes.'])
      await user.expect(201, 'post', '/memory', { content });
    expect((await user.get('/memory/search?q=automobile'))[0].content).toBe('Drives a green car.');
    expect(app.output).not.toMatch(/warn|error|NOPERM/i);
  }

  describe('Redis', () => {
    async function send(url: string, ...[name, ...args]: string[]): Promise<string> {
      const client = new RedisClient(url, { enableReadyCheck: false });
      return String(await client.call(name!, ...args).finally(() => client.disconnect()));
    }

    async function userWith(rules: string): Promise<string> {
      const username = newName();
      await send(sandbox.redis!.url, 'ACL', 'SETUSER', username, 'on', `>${PASSWORD}`, ...rules.split(' '));
      return withParts(sandbox.redis!.url, { username, password: PASSWORD });
    }

    const serverWith = async (flags: string) => (await throwaway(new Redis(flags.split(' '))).start()).url;

    test.each([
      ['a user without the dangerous commands', () => userWith('~* &* +@all -@dangerous')],
      ['a server without INFO and CLIENT', () => serverWith('--rename-command INFO a --rename-command CLIENT b')],
    ])('works with %s, and its queue does', async (_, makeUrl) => {
      const REDIS_URL = withParts(await makeUrl(), { pathname: '/3' });
      await expectToWork({ REDIS_URL });
      // Only a run from another process goes through the queue.
      const user = await new Client(await (await spawn('api', { REDIS_URL })).healthy()).register();
      await user.ended(await user.submit(await user.newSession(), 'Hello.'));
      const owner = REDIS_URL.includes(PASSWORD) ? `${sandbox.redis!.url}/3` : REDIS_URL;
      const events = () => send(owner, 'XRANGE', 'agentcore:runs:events', '-', '+');
      await until('the job to complete', async () => (await events()).includes('completed'));
    });

    test('the checks leave no key', async () => {
      const REDIS_URL = `${sandbox.redis!.url}/4`;
      expect(await doctorsFaults({ REDIS_URL })).toEqual([]);
      expect(await send(REDIS_URL, 'DBSIZE')).toBe('0');
    });

    test.each([
      '~* resetchannels +@all',
      '~* resetchannels &app:* +@all',
      '~app:* &* +@all',
      '%R~* &* +@all',
      ...['@scripting', '@stream', '@blocking', '@hash', 'subscribe', 'publish'].map((kind) => `~* &* +@all -${kind}`),
    ])('refuses a user with %s', async (rules) => {
      await expectRefusal({ REDIS_URL: await userWith(rules) }, /NOPERM.*~\* &\* \+@all -@dangerous/);
    });

    test.each(['/99', '/-1', '/agentcore'])('refuses the database %s', async (path) => {
      await expectRefusal({ REDIS_URL: sandbox.redis!.url + path }, /database number/);
    });

    test('refuses a cluster, whether or not the node has the slots', async () => {
      const REDIS_URL = await serverWith(`--cluster-enabled yes --cluster-port ${await freePort()}`);
      await expectRefusal({ REDIS_URL }, /cluster mode off/);
      await send(REDIS_URL, 'CLUSTER', 'ADDSLOTSRANGE', '0', '16383');
      await until('the cluster', async () => (await send(REDIS_URL, 'CLUSTER', 'INFO')).includes('cluster_state:ok'));
      await expectRefusal({ REDIS_URL }, /cluster mode off/);
      await expectRefusal({ REDIS_URL: `${REDIS_URL}/1` }, /cluster mode off/);
    });

    test('refuses a replica', async () => {
      const REDIS_URL = await serverWith(`--replicaof 127.0.0.1 ${new URL(sandbox.redis!.url).port}`);
      await expectRefusal({ REDIS_URL }, /the primary/);
    });

    test('says how to trust a private certificate, and that works', async () => {
      const { file, keyFile } = await throwaway(new Certificate()).make();
      const port = String(await freePort());
      const url = await serverWith(
        `--tls-port ${port} --tls-cert-file ${file} --tls-key-file ${keyFile} --tls-auth-clients no`,
      );
      const REDIS_URL = withParts(url, { protocol: 'rediss:', hostname: 'localhost', port });
      await expectRefusal({ REDIS_URL }, /NODE_EXTRA_CA_CERTS/);
      await expectToWork({ REDIS_URL, NODE_EXTRA_CA_CERTS: file });
    });

    test('a worker whose jobs are refused after its start does not spin, and runs go on', async () => {
      const REDIS_URL = await serverWith('--maxmemory-policy noeviction');
      const user = await new Client(await (await spawn('cli', { REDIS_URL })).healthy()).register();
      sandbox.model.otherwise = () => say('All is well.');
      await send(REDIS_URL, 'ACL', 'SETUSER', 'default', '-@scripting');
      // Wakes the worker, as a job would.
      await send(REDIS_URL, 'ZADD', 'agentcore:runs:marker', '0', '0');
      const refusals = async () =>
        Number(/errorstat_NOPERM:count=(\d+)/.exec(await send(REDIS_URL, 'INFO', 'errorstats'))?.[1]);
      await until('a refusal', refusals);
      for (let run = 0; run < 2; run++) await user.run(await user.newSession(), 'Hello.');
      expect(await refusals()).toBeLessThan(100);
    });
  });

  describe('PostgreSQL', () => {
    /** A new database, prepared by its superuser, and the URL of a plain user, who is `$user` in the statements. */
    async function databaseWith(...statements: string[]): Promise<string> {
      const [url, username] = [await createDatabase(sandbox.databaseUrl!), newName()];
      await query(url, `CREATE ROLE ${username} LOGIN PASSWORD '${PASSWORD}'`);
      for (const statement of statements) await query(url, statement.replaceAll('$user', username));
      return withParts(url, { username, password: PASSWORD });
    }

    const MAY_CREATE = 'GRANT CREATE ON SCHEMA public TO $user';
    const USUAL = [MAY_CREATE, 'CREATE EXTENSION vector'];
    const pgvectorIn = (schema: string) => `CREATE SCHEMA ${schema}; CREATE EXTENSION vector SCHEMA ${schema}`;
    const likeSupabase = (schema: string) =>
      databaseWith(MAY_CREATE, pgvectorIn(schema), `GRANT USAGE ON SCHEMA ${schema} TO $user`);
    const tablesOf = (url: string) =>
      query(url, `SELECT schemaname, tablename FROM pg_tables WHERE tableowner = current_user`);

    test.each(['extensions', '"Our, ""odd"" one"'])('works with pgvector in the schema %s', async (schema) => {
      const DATABASE_URL = await likeSupabase(schema);
      expect(await doctorsFaults({ DATABASE_URL })).toEqual([]);
      expect(await tablesOf(DATABASE_URL)).toEqual([]);
      await expectToWork({ DATABASE_URL });
      expect(await tablesOf(DATABASE_URL)).toContainEqual({ schemaname: 'public', tablename: 'memories' });
    });

    test.each([
      [
        'may not use the schema of pgvector',
        [MAY_CREATE, pgvectorIn('extensions')],
        /GRANT USAGE ON SCHEMA extensions/,
      ],
      ['may not create tables', ['CREATE EXTENSION vector'], /GRANT CREATE ON SCHEMA/],
      ['has no schema', [...USUAL, 'ALTER ROLE $user SET search_path = missing'], /CREATE SCHEMA/],
      ['may only read', [...USUAL, 'ALTER ROLE $user SET default_transaction_read_only = on'], /the primary/],
    ])('refuses a user who %s', async (_, statements, words) => {
      await expectRefusal({ DATABASE_URL: await databaseWith(...statements) }, words);
    });

    const READABLE = 'GRANT ALL ON migrations TO $user';
    const OF_TYPEORM = 'CREATE TABLE migrations (id serial, timestamp bigint, name text)';
    test.each([
      ['migrations', ['CREATE TABLE migrations (id serial, migration text, batch integer)', READABLE]],
      ['migrations by TypeORM', [OF_TYPEORM, `INSERT INTO migrations VALUES (1, 1, 'Shop1')`, READABLE]],
      ['private migrations', [OF_TYPEORM]],
      ['sessions', ['CREATE TABLE sessions (id text)']],
    ])("refuses a schema with another application's %s, and changes nothing", async (_, statements) => {
      const DATABASE_URL = await databaseWith(...USUAL, ...statements);
      await expectRefusal({ DATABASE_URL }, /needs a database or schema of its own/);
      expect(await tablesOf(DATABASE_URL)).toEqual([]);
    });

    test('works in a schema of its own beside that application, and starts there again', async () => {
      const DATABASE_URL = await databaseWith(
        'CREATE EXTENSION vector; CREATE TABLE migrations (version text); CREATE TABLE users (name text)',
        'CREATE SCHEMA agentcore AUTHORIZATION $user; ALTER ROLE $user SET search_path = agentcore',
      );
      await expectToWork({ DATABASE_URL });
      expect(await doctorsFaults({ DATABASE_URL })).toEqual([]);
    });

    test('servers in two schemas share pgvector, and no rate limit', async () => {
      const DATABASE_URL = await createDatabase(sandbox.databaseUrl!);
      for (const DATABASE_SCHEMA of [newName(), newName()]) {
        const limits = { RATE_LIMIT_ENABLED: 'true', RATE_LIMIT_AUTH: '1' };
        const guest = new Client(await (await spawn('cli', { DATABASE_URL, DATABASE_SCHEMA, ...limits })).healthy());
        for (const status of [401, 429])
          await guest.expect(status, 'post', '/auth/token', { username: 'ada@example.com', password: PASSWORD });
      }
      const sql = `SELECT extnamespace::regnamespace::text AS schema FROM pg_extension WHERE extname = 'vector'`;
      expect(await query(DATABASE_URL, sql)).toEqual([{ schema: 'public' }]);
    });

    test('says what to set for each fault of TLS, and that works', async () => {
      const { file, keyFile } = await throwaway(new Certificate()).make();
      const server = throwaway(new Postgres({ fsync: 'off', ssl: 'on', ssl_cert_file: file, ssl_key_file: keyFile }));
      await server.start();
      const at = (search: string, hostname = 'localhost') => ({
        DATABASE_URL: withParts(server.url, { search, hostname }),
      });
      await expectRefusal(at('sslmode=require'), /sslrootcert=.*sslmode=no-verify/);
      await expectRefusal(at(`sslmode=verify-full&sslrootcert=${file}.gone`), /sslrootcert.*can be read/);
      await expectRefusal(at(`sslmode=verify-full&sslrootcert=${file}`, '127.0.0.1'), /sslmode=verify-ca/);
      await expectRefusal({ DATABASE_URL: `${sandbox.databaseUrl}?sslmode=verify-full` }, /sslmode=disable/);
      expect(await doctorsFaults(at('sslmode=no-verify'))).toEqual([]);
      const onlyTheCa = `uselibpqcompat=true&sslmode=verify-ca&sslrootcert=${file}`;
      expect(await doctorsFaults(at(onlyTheCa, '127.0.0.1'))).toEqual([]);
      await expectToWork(at(`sslmode=verify-full&sslrootcert=${file}`));

      await query(server.url, `COPY (SELECT 'hostssl all all all scram-sha-256') TO PROGRAM 'cat > pg_hba.conf'`);
      await server.stop();
      await server.start();
      await expectRefusal(at(''), /no unencrypted connection.*sslmode=verify-full/);
    });

    (POOLER_BIN ? describe : describe.skip)('behind PgBouncer', () => {
      const pooled = async (url: string, mode: 'transaction' | 'statement' = 'transaction') =>
        (await throwaway(new PgBouncer()).start(url, mode)).url;

      test.each([
        ['as usual', () => databaseWith(...USUAL)],
        ['in another schema', () => likeSupabase('extensions')],
      ])('works in transaction mode, with pgvector %s', async (_, makeDatabase) => {
        await expectToWork({ DATABASE_URL: await pooled(await makeDatabase()) });
      });

      test('refuses statement mode, and options that it would not pass on', async () => {
        const url = await databaseWith(...USUAL);
        await expectRefusal({ DATABASE_URL: await pooled(url, 'statement') }, /pool_mode/);
        await expectRefusal({ DATABASE_URL: `${await pooled(url)}?options=-cjit%3Doff` }, /ALTER ROLE/);
      });
    });
  });
});
