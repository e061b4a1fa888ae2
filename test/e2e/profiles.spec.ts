import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { Database } from '#database';
import { Client } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { say } from '../support/model/index.js';
import { STORES_BIN } from '../support/stores/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { model, user, guest, sandbox } = server;
let folder = '';

function profileIn(name, threshold) {
  folder = join(sandbox.folder, name);
  return server.restart({ PROFILING_DIR: folder, PROFILING_THRESHOLD_SECONDS: threshold });
}

const textOf = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : '');
const reportOf = async (id) =>
  JSON.parse(await until(`the profile of ${id}`, () => textOf(`${id}.json`).endsWith('\n}\n') && textOf(`${id}.json`)));
const visit = (id, path = '/health') => guest.request('get', path).set('X-Request-ID', id);

describe('with PROFILING_DIR', () => {
  it('a slow request leaves a report of where its time went, with none of its data', async () => {
    await profileIn('every', '0');
    await user.request('post', '/memory?ticket=pelican', { content: 'Likes pelicans.' }).set('X-Request-ID', 'save');
    const report = await reportOf('save');
    expect(report).toMatchObject({ request_id: 'save', method: 'POST', route: '/memory' });
    expect(JSON.stringify(report)).not.toMatch(/pelican/);

    await user.request('post', '/memory', { content: 'Likes herons.' }).set('X-Request-ID', 'heron').expect(201);
    const { time_ms, duration_ms, calls } = await reportOf('heron');
    expect(calls).toContainEqual(expect.objectContaining({ kind: 'outside', what: 'embeddings' }));
    expect(Math.min(time_ms.database, time_ms.outside, time_ms.other)).toBeGreaterThan(0);
    expect(Object.values<number>(time_ms).reduce((sum, ms) => sum + ms)).toBeCloseTo(duration_ms, 0);
  });

  it('a chat shows the wait for its run, and a login the password check', async () => {
    const { token } = await user.expect(200, 'post', '/api/v1/auth/session');
    const gate = new Gate();
    const messages = [{ role: 'user', content: model.on('Think.', say('Done.', { pause: { gate } })).message }];
    const chat = new Client(server, token.access_token).request('post', '/api/v1/chatbot/chat', { messages });
    await Promise.all([chat.set('X-Request-ID', 'chat').expect(200), gate.reached().then(() => gate.open())]);
    const { time_ms, calls } = await reportOf('chat');
    const [run] = (await user.get(`/sessions/${(await user.get('/sessions'))[0].id}`)).runs;
    expect(calls).toContainEqual(expect.objectContaining({ kind: 'run', what: run.id }));
    expect(time_ms.run).toBeGreaterThan(0);

    await guest.logIn('nobody@example.com').set('X-Request-ID', 'login').expect(401);
    expect((await reportOf('login')).time_ms.password).toBeGreaterThan(0);
  });

  (STORES_BIN ? it : it.skip)('a store that stalls gets the blame', async () => {
    const blameOf = async (id) =>
      Object.entries<number>((await reportOf(id)).time_ms).sort(([, a], [, b]) => b - a)[0]![0];
    // Each request ends when the product gives up on the store.
    await server.get(Database).transaction(async (connection) => {
      await connection.query('SET LOCAL idle_in_transaction_session_timeout = 0');
      await connection.query('LOCK api_keys');
      await user.request('get', '/auth/api-keys').set('X-Request-ID', 'locked').expect(503);
    });
    expect(await blameOf('locked')).toBe('database');

    process.kill(sandbox.redis!.pid, 'SIGSTOP');
    await Promise.resolve(visit('frozen')).finally(() => process.kill(sandbox.redis!.pid, 'SIGCONT'));
    expect(await blameOf('frozen')).toBe('redis');
    await profileIn('every', '0');
  });

  it('requests that overlap each get their own calls', async () => {
    await Promise.all([
      ...['a', 'b', 'c'].map((id) => visit(id)),
      visit('lost', '/nowhere'),
      user.request('get', '/sessions').set('X-Request-ID', 'list'),
    ]);
    for (const id of ['a', 'b', 'c']) {
      const { calls } = await reportOf(id);
      expect(calls.map(({ what }) => what)).toEqual(['SELECT 1', ...(sandbox.redis ? ['ping'] : [])]);
    }
    expect((await reportOf('lost')).calls).toEqual([]);
    expect(JSON.stringify((await reportOf('list')).calls)).toMatch(/SELECT.*session/i);
  });

  it('a stream leaves none', async () => {
    const id = await user.submit(await user.newSession(), model.on('Hello.', say('Hello.')));
    await user.request('get', `/runs/${id}/stream`).set('X-Request-ID', 'stream').expect(200);
    await visit('after-stream');
    await reportOf('after-stream');
    expect(readdirSync(folder)).not.toContain('stream.json');
  });

  it('the oldest reports make room, and no other file is replaced or deleted', async () => {
    await profileIn('full', '0');
    await visit('first');
    await reportOf('first');
    writeFileSync(join(folder, 'mine.json'), '{}');
    utimesSync(join(folder, 'mine.json'), 0, 0);
    for (let age = 1; age <= 500; age++) {
      writeFileSync(join(folder, `old-${age}.json`), textOf('first.json'));
      utimesSync(join(folder, `old-${age}.json`), 1000 - age, 1000 - age);
    }
    await visit('mine');
    await until('the report', () => readdirSync(folder).some((name) => /^mine\..+\.json$/.test(name)));
    const names = readdirSync(folder);
    expect([names.length, textOf('mine.json')]).toEqual([402, '{}']);
    expect(['old-399.json', 'old-400.json'].map((name) => names.includes(name))).toEqual([true, false]);
  });

  it('a request under the threshold leaves none', async () => {
    await profileIn('slow-only', '600');
    await visit('quick').expect(200);
    await server.restart();
    expect(readdirSync(folder)).toEqual([]);
  });

  it("a folder that can't be made stops the start", async () => {
    await expect(profileIn('agentcore.json/profiles', '0')).rejects.toThrow(/^PROFILING_DIR can't be written to/);
  });
});
