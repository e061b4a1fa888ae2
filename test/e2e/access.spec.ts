import { describe, expect, test } from '@jest/globals';
import { Database } from '#database';
import { Client, type Method, newEmail, PASSWORD } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { say } from '../support/model/index.js';
import { useServer } from '../support/use-server.js';

const ORIGIN = 'https://app.example.com';
const server = useServer({ settings: { ALLOWED_ORIGINS: `${ORIGIN}/, http://localhost:3000` } });
const { model, guest, user } = server;

describe('a session token', () => {
  test('reads its session, submits to it, and streams and cancels its runs', async () => {
    const session = await user.newSession();
    const browser = await user.sessionToken(session);
    const trace = await browser.run(session, model.on('Hi.', say('Hello.')));
    expect((await browser.frames(trace.id)).at(-1)!.event).toBe('done');
    expect((await browser.get(`/sessions/${session}`)).runs).toHaveLength(1);
    expect(await browser.get(`/sessions/${session}/messages`)).toHaveLength(2);
    const gate = new Gate();
    const run = await browser.submit(session, model.on('Wait.', say('No.', { pause: { gate } })));
    await gate.reached();
    await browser.expect(204, 'delete', `/runs/${run}`);
  });
});

test('an API key acts as its user until it is deleted, and only its hash is kept', async () => {
  const me = await server.newUser();
  const { id, key } = await me.expect(201, 'post', '/auth/api-keys', { name: 'backend' });
  const backend = new Client(server, key);
  expect(await backend.get('/auth/me')).toEqual(await me.get('/auth/me'));
  expect(await me.get('/auth/api-keys')).toEqual([
    { id, name: 'backend', prefix: key.slice(0, 9), last_used_at: expect.any(String), created_at: expect.any(String) },
  ]);
  expect(JSON.stringify(await server.get(Database).query('SELECT * FROM api_keys'))).not.toContain(key.slice(3));
  await user.expect(404, 'delete', `/auth/api-keys/${id}`);
  await me.expect(204, 'delete', `/auth/api-keys/${id}`);
  await backend.expect(401, 'get', '/auth/me');
});

test('API keys are paged, newest first', async () => {
  const me = await server.newUser();
  for (const name of 'abc') await me.expect(201, 'post', '/auth/api-keys', { name });
  expect((await me.pages('/auth/api-keys?limit=2')).map((page) => page.map(({ name }) => name))).toEqual([
    ['c', 'b'],
    ['a'],
  ]);
});

test('deleting an account stops its runs, removes all that it owns, and ends every kind of token', async () => {
  const email = newEmail();
  const me = await server.newUser({ email });
  const { id } = await me.get('/auth/me');
  const session = await me.newSession();
  const { key } = await me.expect(201, 'post', '/auth/api-keys', { name: 'backend' });
  const browser = await me.sessionToken(session);
  await me.expect(201, 'post', '/memory', { content: 'Keeps bees.' });
  const gate = new Gate();
  const run = await me.submit(session, model.on('Wait.', say('No.', { pause: { gate } })));
  const stream = await me.stream(run);
  await gate.reached();

  await me.expect(204, 'delete', '/auth/me');
  expect((await stream.toEnd()).at(-1)!.data).toEqual({ status: 'cancelled' });
  for (const client of [me, browser, new Client(server, key)]) await client.expect(401, 'get', `/sessions/${session}`);
  const database = server.get(Database);
  for (const table of ['sessions', 'runs', 'memories', 'api_keys'])
    expect(await database.query(`SELECT id FROM ${table} WHERE user_id = $1`, [id])).toEqual([]);
  expect(await database.query('SELECT seq FROM steps WHERE run_id = $1', [run])).toEqual([]);
  await server.newUser({ email });
});

test('CORS lets in only the allowed origins, errors included', async () => {
  const preflight = await guest.request('options' as Method, '/sessions').set({
    origin: ORIGIN,
    'access-control-request-method': 'POST',
    'access-control-request-headers': 'authorization',
  });
  expect(preflight.status).toBe(204);
  expect(preflight.headers).toMatchObject({
    'access-control-allow-origin': ORIGIN,
    'access-control-allow-headers': 'authorization',
  });
  const refused = await guest.request('post', '/sessions', '{').type('json').set('origin', ORIGIN).expect(401);
  expect(refused.headers['access-control-expose-headers']).toContain('X-Request-ID');
  expect((await guest.request('get', '/health').set('origin', 'https://other.example.com')).headers).not.toHaveProperty(
    'access-control-allow-origin',
  );
});

test('responses carry security headers', async () => {
  expect((await guest.request('get', '/health')).headers).toMatchObject({
    'x-content-type-options': 'nosniff',
    'referrer-policy': 'no-referrer',
    'content-security-policy': expect.stringContaining("default-src 'self'"),
  });
});

test('with registration closed, both ways to register name the setting, and logging in still works', async () => {
  const email = newEmail();
  await server.newUser({ email });
  await server.restart({ ALLOW_REGISTRATION: 'false' });
  for (const path of ['/auth/register', '/api/v1/auth/register']) {
    expect((await guest.expect(403, 'post', path, { email: newEmail(), password: PASSWORD })).error.message).toContain(
      'ALLOW_REGISTRATION',
    );
  }
  await guest.logIn(email).expect(200);
});
