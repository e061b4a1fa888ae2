import { expect, test } from '@jest/globals';
import { Client, newEmail, PASSWORD } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { say } from '../support/model/index.js';
import { useServer } from '../support/use-server.js';

const server = useServer({
  settings: {
    RATE_LIMIT_ENABLED: 'true',
    RATE_LIMIT_RUNS: '12',
    RATE_LIMIT_AUTH: '2',
    RATE_LIMIT_DEFAULT: '8',
    MAX_ACTIVE_RUNS_PER_USER: '3',
    TRUST_PROXY: 'true',
    ALLOW_REGISTRATION: 'true',
  },
});
const { model, guest } = server;

let addresses = 0;
const register = (from: string) =>
  guest.request('post', '/auth/register', { email: newEmail(), password: PASSWORD }).set('x-forwarded-for', from);
const newUser = async () =>
  new Client(server, (await register(`192.0.2.${++addresses}`).expect(201)).body.access_token);
const statusesOf = async (count: number, send: () => PromiseLike<{ status: number }>) =>
  (await Promise.all(Array.from({ length: count }, send))).map(({ status }) => status).sort();

test('register and login share a limit for each address, which a client cannot choose', async () => {
  await register('198.51.100.1').expect(201);
  await guest.logIn(newEmail()).set('x-forwarded-for', '198.51.100.1').expect(401);
  const refused = await register('203.0.113.9, 198.51.100.1').expect(429);
  expect(Number(refused.headers['retry-after'])).toBeGreaterThan(0);
  expect(refused.body.error.message).toContain('RATE_LIMIT_AUTH');
  await register('198.51.100.2').expect(201);
});

test('other requests are limited for each user, apart from submissions and /health', async () => {
  const [me, other] = [await newUser(), await newUser()];
  expect(await statusesOf(9, () => me.request('get', '/auth/me'))).toEqual([...Array(8).fill(200), 429]);
  await other.get('/auth/me');
  expect(await statusesOf(13, () => me.request('post', '/sessions/none/run', { message: 'Hi.' }))).toEqual([
    ...Array(12).fill(404),
    429,
  ]);
  expect(await statusesOf(9, () => guest.request('get', '/health'))).toEqual(Array(9).fill(200));
});

test('callbacks are limited for each address', async () => {
  const callBack = (from) => guest.request('post', '/callbacks/none?key=x', { result: 1 }).set('x-forwarded-for', from);
  expect(await statusesOf(9, () => callBack('198.51.100.3'))).toEqual([...Array(8).fill(404), 429]);
  await callBack('198.51.100.4').expect(404);
});

test('simultaneous submissions cannot pass the cap on active runs, but a repeat or an interrupt can', async () => {
  const gate = new Gate();
  model.otherwise = () => say('Done.', { pause: { gate } });
  const me = await newUser();
  const sessions = [await me.newSession(), await me.newSession()];
  const submit = (index: number, fields = {}) =>
    me.request('post', `/sessions/${sessions[index % 2]}/run`, { message: 'Wait.', ...fields });
  const first = await submit(0).set('idempotency-key', 'one').expect(202);
  let count = 0;
  expect(await statusesOf(6, () => submit(count++))).toEqual([202, 202, 429, 429, 429, 429]);
  expect((await submit(1).expect(429)).body.error.code).toBe('too_many_active_runs');
  expect((await submit(0).set('idempotency-key', 'one').expect(202)).body.run_id).toBe(first.body.run_id);
  await submit(0, { on_busy: 'interrupt' }).expect(202);
  for (const session of sessions) await me.expect(204, 'delete', `/sessions/${session}`);
  gate.open();
  // To its end, or its request might reach the model during the next test.
  const session = await me.newSession();
  await me.frames(await me.submit(session, 'Room again.'));
});

(process.env.STORES_BIN ? test : test.skip)('limits keep holding when Redis goes down', async () => {
  const me = await newUser();
  await statusesOf(5, () => me.request('get', '/auth/me'));
  await server.sandbox.redis!.stop();
  try {
    expect(await statusesOf(4, () => me.request('get', '/auth/me'))).toEqual([200, 200, 200, 429]);
  } finally {
    await server.sandbox.redis!.start();
  }
});
