// What stays hidden, and what stays stored, with default settings.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { newEmail, PASSWORD } from '../support/client.js';
import { callTool, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const METRICS_TOKEN = 'metrics-0123456789';
const server = useServer({
  settings: { METRICS_TOKEN },
  config: ({ outside, folder }) => {
    writeFileSync(join(folder, '.env'), 'STRIPE_SECRET_KEY=sk_live_51Habc\nPARCEL_SORT_KEY=delivered\n');
    const tools = ['remember_fact', 'search_memory', 'track'];
    return {
      httpTools: {
        track: { description: 'Tracks.', url: `${outside.url}/track?api_key=a%2Bb12345678&sort_key=shipping` },
      },
      agents: { shop: { public: true, tools }, risk: { tools } },
    };
  },
});
const { model, outside, user: admin, guest } = server;
const done = say('Done.');
const now = () => new Date().toISOString();

async function fire(client, fields) {
  const { id } = await client.expect(201, 'post', '/schedules', { at: now(), ...fields });
  return admin.ended(
    await until('the schedule to fire', async () => (await admin.get(`/schedules/${id}`)).last_run_id),
  );
}

test("secrets in .env and in a tool's address are hidden, and plain words are not", async () => {
  outside.on('POST /track', () => ({
    status: 404,
    body: 'sk_live_51Habc ?api_key=a%2Bb12345678 a+b12345678 delivered shipping',
  }));
  const { results } = await admin.run(await admin.newSessionWith('shop'), model.on('Track.', callTool('track'), done));
  expect(results[0].result).toContain('[redacted] ?[redacted] [redacted] delivered shipping');
});

test.each([
  [{}, true],
  [{ host: 'localhost:8000' }, true],
  [{ host: 'agents.example.com' }, false],
  [{ host: '127.0.0.1.example.com' }, false],
  [{ forwarded: 'for=192.0.2.1' }, false],
  [{ 'x-forwarded-proto': 'https' }, false],
])('with the headers %j, registration and /metrics are open: %s', async (headers, isOpen) => {
  const account = () => ({ email: newEmail(), password: PASSWORD });
  expect((await guest.request('get', '/auth/registration').set(headers)).body).toEqual({ open: isOpen });
  await guest
    .request('post', '/auth/register', account())
    .set(headers)
    .expect(isOpen ? 201 : 403);
  await guest
    .request('post', '/api/v1/auth/register', account())
    .set(headers)
    .expect(isOpen ? 200 : 403);
  await admin
    .request('get', '/metrics')
    .set(headers)
    .expect(isOpen ? 200 : 401);
  await guest.request('get', '/metrics').set(headers).auth(METRICS_TOKEN, { type: 'bearer' }).expect(200);
});

test("a private agent's memory reaches neither its end user nor a public agent", async () => {
  const customer = await server.newEndUser();
  model.utility = () => say('A title');
  const fact = 'Credit risk: high.';
  model.on('Assess.', callTool('remember_fact', { fact }), done);
  await fire(admin, { agent: 'risk', end_user: customer.id, message: 'Assess.' });
  const [stored] = (await admin.get(`/end-users/${customer.id}/export`)).memories;
  expect(stored.content).toBe(fact);

  const own = model.on('What is the credit risk?', done);
  await fire(admin, { agent: 'risk', end_user: customer.id, message: own.message });
  expect(JSON.stringify(own.requests[0]!.body)).toContain(fact);

  const script = model.on(own.message, callTool('search_memory', { query: own.message }), done);
  await admin.ended(await customer.submit(await customer.newSessionWith('shop'), script));
  expect(JSON.stringify(script.requests[1]!.body)).not.toContain(fact);
  expect([await customer.get('/memory'), await customer.get('/memory/search?q=credit')]).toEqual([[], []]);
  await customer.expect(404, 'delete', `/memory/${stored.id}`);
  expect((await customer.expect(201, 'post', '/memory', { content: fact })).id).not.toBe(stored.id);
});

test("an end user sees a schedule's reply, and nowhere its message", async () => {
  const customer = await server.newEndUser();
  model.utility = ({ body }) => say(body.messages.at(-1).content);
  model.on('Hi.', done);
  const parts = [{ type: 'text', text: 'Hi.' }];
  await customer
    .request('post', '/agents/shop/chat', { id: 'chat', messages: [{ id: 'one', role: 'user', parts }] })
    .expect(200);
  const [{ id: session_id }] = await customer.get('/sessions');
  const { message } = model.on('Upsell them.', () => say('Fancy more tea?'));
  await fire(admin, { agent: 'shop', session_id, message });
  const { run } = await fire(admin, { agent: 'shop', end_user: customer.id, message });
  await until('a title', async () => (await customer.get(`/sessions/${run.session_id}`)).name);

  const paths = [
    '/sessions',
    '/agents/shop/chat/chat/messages',
    ...['', '/runs', '/messages'].map((end) => `/sessions/${session_id}${end}`),
  ];
  const snapshot = await customer
    .request('post', '/agents/shop/ag-ui', { threadId: 'chat', runId: 'run', messages: [] })
    .buffer();
  const seen = [
    snapshot.text,
    ...(await Promise.all(paths.map(async (path) => JSON.stringify(await customer.get(path))))),
  ];
  expect(seen.filter((text) => text.includes('Upsell'))).toEqual([]);
  expect(seen.filter((text) => text.includes('Fancy more tea?'))).toHaveLength(4);
  expect(JSON.stringify(await admin.get(`/sessions/${session_id}/messages`))).toContain('Upsell');
});

test("the team's schedules outlive the account that made them", async () => {
  const maker = await server.newAccount('admin');
  model.utility = () => say('A title');
  const session_id = await maker.newSessionWith('risk');
  const { id } = await maker.expect(201, 'post', '/schedules', {
    agent: 'risk',
    message: 'Report.',
    cron: '0 0 1 1 *',
    session_id,
  });
  const accounts = await admin.get('/users');
  await maker.expect(204, 'delete', '/auth/me');
  model.on('Report.', done);
  await admin.expect(200, 'patch', `/schedules/${id}`, { at: now() });
  await admin.ended(await until('a run', async () => (await admin.get(`/schedules/${id}`)).last_run_id));
  expect(await admin.get('/users')).toHaveLength(accounts.length - 1);
});

test("a customer's rating and staff's are both kept, and the filter matches either", async () => {
  const customer = await server.newEndUser();
  const runId = await customer.submit(await customer.newSessionWith('shop'), model.on('Hi.', done));
  await customer.expect(204, 'put', `/runs/${runId}/feedback`, { rating: 'down', comment: 'Wrong.' });
  await admin.expect(204, 'put', `/runs/${runId}/feedback`, { rating: 'up' });
  const { run } = await admin.ended(runId);
  expect([run.feedback.comment, run.staff_feedback.rating]).toEqual(['Wrong.', 'up']);
  expect(await customer.get(`/runs/${runId}/status`)).not.toHaveProperty('staff_feedback');
  for (const rating of ['up', 'down'])
    expect(await admin.get(`/runs?feedback=${rating}`)).toMatchObject([{ run_id: runId }]);
});

test('a deleted session takes with it the files that no other holds', async () => {
  const account = await server.newUser();
  const upload = async (name) =>
    (await account.request('post', '/files').attach('file', Buffer.from(name), name).expect(201)).body.id;
  const [own, shared, unused] = [await upload('own.txt'), await upload('shared.txt'), await upload('unused.txt')];
  const [first, second] = [await account.newSession(), await account.newSession()];
  model.otherwise = () => done;
  await account.run(first, 'Read.', 'completed', { attachments: [own, shared] });
  await account.run(second, 'Read.', 'completed', { attachments: [shared] });
  await account.expect(204, 'delete', `/sessions/${first}`);
  expect((await account.get('/files')).map(({ id }) => id)).toEqual([unused, shared]);
});

test('events that wait for a wrong address go to its correction, and to no other receiver', async () => {
  const secretOf = (byte) => `whsec_${Buffer.alloc(24, byte).toString('base64')}`;
  const deploy = (...webhooks) => {
    server.sandbox.writeConfigFile({ agents: { shop: {} }, webhooks });
    return server.restart();
  };
  outside.on('POST /wrong', () => ({ status: 401 }));
  outside.on('POST /right', () => ({}));
  await deploy({ url: `${outside.url}/wrong?key=1`, secret: secretOf(1) });
  await admin.run(await admin.newSessionWith('shop'), model.on('Hi.', done));
  await until('a refusal', async () => (await admin.get('/webhooks/deliveries'))[0]?.last_error);
  await deploy(
    { url: `${outside.url}/stranger`, secret: secretOf(2) },
    { url: `${outside.url}/right?key=2`, secret: secretOf(1) },
  );
  await until('the delivery', async () => (await admin.get('/webhooks/deliveries'))[0].status === 'delivered');
  expect(outside.requests.at(-1)!.headers['webhook-id']).toBe(outside.requests[0]!.headers['webhook-id']);
});
