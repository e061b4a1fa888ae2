import { expect, it } from '@jest/globals';
import { CodeDocument, loadConfig } from '#config';
import { Database } from '#database';
import { Visitors } from '#sessions';
import { Client } from '../support/client.js';
import { callTool, say } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { png } from '../support/sample-files.js';
import { until } from '../support/until.js';
import { usePeople } from '../support/use-people.js';

const { server, admin, model, ran, underWay } = usePeople();
const { guest } = server;
const arrive = async () => new Client(server, (await guest.expect(201, 'post', '/agents/shop/visitors')).access_token);
const upload = (caller, bytes) => caller.request('post', '/files').attach('file', png(bytes), 'photo.png');

it('a visitor reaches only the agent that takes visitors', async () => {
  await guest.expect(404, 'post', '/agents/support/visitors');
  const visitor = await arrive();
  expect((await visitor.get('/agents')).map(({ name }) => name)).toEqual(['shop']);
  await visitor.expect(404, 'post', '/sessions', { agent: 'support' });
});

it.each([{ public: true }, { dailyTokens: 1 }, { public: true, dailyTokensPerUser: 1 }])(
  'an agent with %j cannot take visitors',
  (agent) => {
    const document = new CodeDocument('agentcore.config.ts', { agents: { shop: { ...agent, visitors: true } } });
    expect(() => loadConfig(server.sandbox.settings({}), document)).toThrow(/shop\.visitors[^]*dailyTokens/);
  },
);

it('a visitor has no id to bind', async () => {
  const visitor = await arrive();
  const script = model.on('Mine?', callTool('lookup', { amount: 1, customer: 'ada' }), say('Sign in.'));
  const { errors } = await admin.ended(await visitor.submit(await visitor.newSessionWith('shop'), script));
  expect([errors, ran]).toEqual([[expect.any(String)], []]);
});

it('a visitor has 5 MB until they sign in', async () => {
  const visitor = await arrive();
  await upload(visitor, 3_000_000).expect(201);
  await assertRefused(upload(visitor, 3_000_001), 413);
  await upload(await server.newEndUser({ visitor_token: visitor.token }), 3_000_001).expect(201);
});

it("signing in moves a visitor's sessions, files and memories, and the end user's chat keeps its id", async () => {
  const [visitor, customer] = [await arrive(), await server.newEndUser()];
  const own = await customer.newSessionWith('shop', { chat_id: 'same' });
  const [same, other] = [
    await visitor.newSessionWith('shop', { chat_id: 'same' }),
    await visitor.newSessionWith('shop', { chat_id: 'other' }),
  ];
  const { body: file } = await upload(visitor, 100).expect(201);
  await admin.ended(await visitor.submit(same, model.on('Hi.', say('Hello.'))));
  await customer.expect(201, 'post', '/memory', { content: 'Keeps bees.' });
  for (const content of ['Keeps bees.', 'Lives in Oslo.']) await visitor.expect(201, 'post', '/memory', { content });

  await server.newEndUser({ visitor_token: visitor.token }, customer.id);
  expect(await customer.get('/sessions')).toMatchObject([
    { id: other, chat_id: 'other', end_user: customer.id },
    { id: same, chat_id: null },
    { id: own, chat_id: 'same' },
  ]);
  await customer.expect(200, 'get', `/files/${file.id}`);
  expect((await customer.get('/memory')).map(({ content }) => content).sort()).toEqual([
    'Keeps bees.',
    'Lives in Oslo.',
  ]);
  const script = model.on('Mine?', callTool('lookup', { amount: 1 }), say('Yes.'));
  await admin.ended(await customer.submit(same, script));
  expect([script.requests[0]!.userMessages, ran]).toEqual([['Hi.', 'Mine?'], [{ amount: 1, customer: customer.id }]]);
});

it("signing in cancels a visitor's runs, and ends their token and its streams", async () => {
  const visitor = await arrive();
  const id = await visitor.newSessionWith('shop');
  const events = await visitor.events(id);
  const { gate, sent } = await underWay((script) => visitor.submit(id, script));
  await visitor.submit(id, model.on('No, Rome.', say('Off to Rome.')));
  const customer = await server.newEndUser({ visitor_token: visitor.token });
  gate.open();
  expect(await customer.statusOf(await sent)).toBe('cancelled');
  await visitor.expect(401, 'get', '/sessions');
  await events.toEnd();
  await until(
    'the unread message to have its run',
    async () => (await customer.get(`/sessions/${id}/runs`)).length === 2,
  );
});

it("anything but a live visitor's token is refused, and makes no end user", async () => {
  const visitor = await arrive();
  const customer = await server.newEndUser({ visitor_token: visitor.token });
  for (const visitor_token of [visitor.token, customer.token, admin.token, 'nonsense', '', 7])
    await assertRefused(admin.request('post', '/end-users/ada/token', { visitor_token }), 422, 'visitor_token');
  await admin.expect(404, 'get', '/end-users/ada');
});

it('a visitor is erased after 30 idle days', async () => {
  const [idle, back, recent] = [await arrive(), await arrive(), await arrive()];
  const age = "UPDATE users SET created_at = now() - interval '31 days' WHERE id = $1";
  for (const old of [idle, back]) await server.get(Database).query(age, [(await old.get('/auth/me')).id]);
  await admin.ended(await back.submit(await back.newSessionWith('shop'), model.on('Hi.', say('Hello.'))));
  await server.get(Visitors).eraseIdle(new AbortController().signal);
  await idle.expect(401, 'get', '/sessions');
  for (const kept of [back, recent]) await kept.get('/sessions');
});

it('visitors count towards RATE_LIMIT_AUTH, with sign-ins', async () => {
  await server.restart({ RATE_LIMIT_ENABLED: 'true', RATE_LIMIT_AUTH: '2' });
  await arrive();
  await arrive();
  await assertRefused(guest.request('post', '/agents/shop/visitors'), 429);
  await guest.logIn('nobody@example.com').expect(429);
});
