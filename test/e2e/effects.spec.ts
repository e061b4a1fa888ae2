// Who may cause an effect, and that none is caused twice.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import type { Client } from '../support/client.js';
import type { Json } from '../support/json.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const text = { type: 'string' };
const ORDER = { type: 'object', required: ['customer'], properties: { customer: text, item: text } };
const API = {
  openapi: '3.1.0',
  components: { schemas: { Order: ORDER } },
  paths: {
    '/deep': {
      post: {
        operationId: 'deep',
        parameters: [{ name: 'customer', in: 'query', schema: text }],
        requestBody: { content: { 'application/json': { schema: { properties: { order: ORDER } } } } },
      },
    },
    '/orders': {
      post: {
        operationId: 'order',
        parameters: ['query', 'header'].map((place) => ({ name: 'customer', in: place, schema: text })),
        requestBody: {
          content: { 'application/json': { schema: { allOf: [{ $ref: '#/components/schemas/Order' }] } } },
        },
      },
    },
  },
};

function configWith({ outside, folder }, policies: Json = {}) {
  writeFileSync(join(folder, 'api.json'), JSON.stringify(API));
  const properties = { org: text, to: text, quantity: { type: 'integer' }, lines: { type: 'array' } };
  const tool = (name, more = {}) => ({
    description: name,
    url: `${outside.url}/act`,
    parameters: { type: 'object', properties },
    ...more,
    ...policies[name],
  });
  const httpTools = {
    charge: tool('charge'),
    refund: tool('refund', { approval: true, approver: 'staff' }),
    confirm: tool('confirm', { approval: true, approver: 'user' }),
    later: tool('later', { approval: true, background: true }),
    ours: tool('ours', { approval: true, bind: { org: 'end_user.attributes.org' } }),
  };
  return {
    httpTools,
    openapi: { shop: { spec: 'api.json', baseUrl: outside.url } },
    tools: { shop__order: { bind: { customer: 'end_user.id' } } },
    agents: {
      desk: { public: true, tools: [...Object.keys(httpTools), 'shop__order', 'remember_fact'], agents: ['clerk'] },
      clerk: { tools: ['charge'] },
    },
  };
}

const server = useServer({ config: configWith, settings: { MEMBER_TOOLS: undefined } });
const { model, outside, user: admin } = server;
const done = say('Done.');
const sent = () => outside.requests.map(({ body }) => body);
const answer = (...statuses: number[]) => outside.on('POST /act', () => ({ status: statuses.shift() ?? 200 }));
const pending = async (client: Client, sessionId: string) => client.get(`/approvals?session_id=${sessionId}`);
const decide = (client, { run_id, call_id }, decision: Json = { approved: true }, status = 204) =>
  client.expect(status, 'post', `/runs/${run_id}/approvals/${call_id}`, decision);
const nextApproval = (sessionId) => until('an approval', async () => (await pending(admin, sessionId))[0]);

async function newChat(fields?) {
  const customer = await server.newEndUser(fields);
  return { customer, session: await customer.newSessionWith('desk') };
}

async function deploy(policies?) {
  server.sandbox.writeConfigFile(configWith(server.sandbox, policies));
  await server.restart();
}

describe('a call that may have acted', () => {
  const charge = callTool('charge', { quantity: 1 });

  test('is refused in a child of its run, and in the parent of one', async () => {
    answer(502, 502);
    const { customer, session } = await newChat();
    const child = model.on('Try it.', charge, done);
    await customer.submit(session, model.on('Pay.', charge, callTool('agent__clerk', { message: 'Try it.' }), done));
    await until('the child to hear', () => child.requests[1]);
    expect(child.requests[1]!.toolResults[0]).toContain('may already have acted');

    model.on('Try that.', callTool('charge', { quantity: 2 }), done);
    const script = model.on(
      'Pay more.',
      callTool('agent__clerk', { message: 'Try that.' }),
      callTool('charge', { quantity: 2 }),
      done,
    );
    const { results } = await admin.ended(await customer.submit(session, script));
    expect(results.at(-1)).toMatchObject({ error: 'repeated', outcome: 'none' });
    expect(sent()).toEqual([{ quantity: 1 }, { quantity: 2 }]);
  });

  test('keeps its idempotency key in later runs, until one gives a result', async () => {
    answer(500, 409, 200);
    const { customer, session } = await newChat();
    for (const message of ['One.', 'Two.', 'Three.', 'Four.'])
      await admin.ended(await customer.submit(session, model.on(message, charge, done)));
    const keys = outside.requests.map(({ headers }) => headers['idempotency-key']);
    expect(keys.map((key) => key === keys[0])).toEqual([true, true, true, false]);
  });

  test('keeps its key through a regenerate', async () => {
    answer(500);
    const { customer, session } = await newChat();
    const script = model.on('Pay.', charge, done, charge, done, charge, done);
    const { id } = await admin.ended(await customer.submit(session, script));
    await admin.ended(await customer.submit(session, script, { replace_from: id }));
    await admin.ended(await customer.submit(session, script));
    const [first, ...later] = outside.requests.map(({ headers }) => headers['idempotency-key']);
    expect(later).toEqual([first]);
  });

  test("is not a child's that was turned away, which a regenerate tries again", async () => {
    answer(423);
    const { customer, session } = await newChat();
    model.on('Try it.', charge, done, charge, done);
    const ask = callTool('agent__clerk', { message: 'Try it.' });
    const script = model.on('Pay.', ask, done, ask, done);
    const { id } = await admin.ended(await customer.submit(session, script));
    await admin.ended(await customer.submit(session, script, { replace_from: id }));
    expect(sent()).toHaveLength(2);
  });

  test.each([
    [423, 'none', 2],
    [500, 'unknown', 1],
    [200, 'done', 1],
  ])('after a %i its outcome is %s, and with a regenerate it is sent %i times', async (status, outcome, times) => {
    answer(status);
    const { customer, session } = await newChat();
    const script = model.on('Pay.', charge, done, charge, done);
    const first = await admin.ended(await customer.submit(session, script));
    await admin.ended(await customer.submit(session, script, { replace_from: first.id }));
    expect([first.results[0].outcome, sent().length]).toEqual([outcome, times]);
  });
});

describe('an edit', () => {
  test.each([60, 80])('withdraws the background call that waits, for one of %i', async (quantity) => {
    answer();
    const { customer, session } = await newChat();
    const first = await admin.ended(
      await customer.submit(session, model.on('Refund.', callTool('later', { quantity: 80 }), done)),
    );
    const wrong = await nextApproval(session);
    model.otherwise = () => done;
    const script = model.on('Refund this.', callTool('later', { quantity }), done);
    const second = await customer.submit(session, script, { replace_from: first.id });
    await decide(admin, wrong, { approved: true }, 409);
    await admin.ended(second);
    await decide(admin, await nextApproval(session));
    const runs = await until('the result', async () => {
      const listed = await customer.get(`/sessions/${session}/runs`);
      return listed[0].trigger === 'result' && listed[0].status === 'completed' && listed;
    });
    expect([runs.length, sent()]).toEqual([3, [{ quantity }]]);
  });

  test('deletes the memories that only the replaced messages gave', async () => {
    const { customer, session } = await newChat();
    const remember = (fact) => callTool('remember_fact', { fact });
    const first = await customer.submit(
      session,
      model.on('Note.', remember('Lives in Oslo.'), remember('Has a cat.'), remember('Likes tea.'), done),
    );
    await admin.ended(first);
    await admin.ended(
      await customer.submit(await customer.newSessionWith('desk'), model.on('Again.', remember('Has a cat.'), done)),
    );
    await customer.expect(201, 'post', '/memory', { content: 'Likes tea.' });
    const script = model.on('Where does one live?', done);
    await admin.ended(await customer.submit(session, script, { replace_from: first }));
    expect((await customer.get('/memory')).map(({ content }) => content)).toEqual(['Likes tea.', 'Has a cat.']);
    expect(JSON.stringify(script.requests[0]!.body)).not.toContain('Oslo');
  });
});

test.each([
  [{ quantity: 2, QUANTITY: 900 }, 'invalid_arguments'],
  [{ Quantity: 900 }, 'invalid_arguments'],
  [{ lines: [{ sku: 'a' }, { sku: 'a', ſku: 'b' }] }, 'invalid_arguments'],
  [{ quantity: 2, lines: [{ sku: 'a' }, { SKU: 'b' }] }, null],
])('the keys of %j give the error %s', async (args, error) => {
  answer();
  const { errors } = await admin.run(
    await admin.newSessionWith('desk'),
    model.on('Buy.', callTool('charge', args), done),
  );
  expect(errors).toEqual([error]);
});

test("a bound parameter of an operation is the server's in every place", async () => {
  outside.on('POST /orders', () => ({}));
  const { customer, session } = await newChat();
  const args = { header_customer: 'eve', body: { customer: 'eve', Customer: 'eve', item: 'tea' } };
  const script = model.on('Order.', callTool('shop__order', args), done);
  const { calls } = await admin.ended(await customer.submit(session, script));
  const [{ headers, body, query }] = outside.requests;
  expect([headers.customer, query.customer, body]).toEqual([
    customer.id,
    customer.id,
    { customer: customer.id, item: 'tea' },
  ]);
  expect(calls[0].arguments).toEqual({ customer: customer.id, body: { item: 'tea' } });
  const offered = script.requests[0]!.body.tools.find((tool) => tool.function.name === 'shop__order');
  expect(Object.keys(offered.function.parameters.properties)).toEqual(['body']);
  expect(JSON.stringify(offered.function.parameters.properties)).not.toContain('customer');
});

test('a run acts for the token that submitted it, through its waits', async () => {
  answer();
  const { customer, session } = await newChat({ name: 'Ada', attributes: { org: 'first' } });
  await server.newEndUser({ name: 'Eve', attributes: { org: 'second' } }, customer.id);
  const script = model.on('Act.', callTool('ours'), done);
  const runId = await customer.submit(session, script);
  const asked = await nextApproval(session);
  await server.newEndUser({ attributes: { org: 'third' } }, customer.id);
  await decide(admin, asked);
  await admin.ended(runId);
  expect(JSON.stringify(script.requests[1]!.body.messages[0])).toMatch(/Ada.*first/);

  const bare = await server.newEndUser({}, customer.id);
  const next = await bare.submit(session, model.on('Act again.', callTool('ours'), done));
  await decide(admin, await nextApproval(session));
  await admin.ended(next);
  expect(sent()).toEqual([{ org: 'first' }, { org: 'third' }]);
  expect(atob(customer.token!.split('.')[1]!.replaceAll('-', '+').replaceAll('_', '/'))).not.toContain('first');
});

test.each([true, false])(
  'with approved %s, the model is told the reason, and only staff the note',
  async (approved) => {
    answer();
    const { customer, session } = await newChat();
    const script = model.on('Refund.', callTool('refund'), done);
    const runId = await customer.submit(session, script);
    await decide(admin, await nextApproval(session), { approved, reason: 'as goodwill', note: 'flag for fraud' });
    expect((await admin.ended(runId)).payloads('approval')[0].note).toBe('flag for fraud');
    expect(script.requests[1]!.toolResults[0]).toContain('as goodwill');
    expect(JSON.stringify([script.requests[1]!.body, await customer.get(`/runs/${runId}/steps`)])).not.toContain(
      'fraud',
    );
  },
);

describe('a request with no key that is sent again after a failure', () => {
  const ask = (customer, content) =>
    customer.request('post', '/v1/chat/completions', { model: 'desk', messages: [{ role: 'user', content }] });

  test('is put to the model again', async () => {
    const { customer } = await newChat();
    model.on('Hello.', httpError(400), done);
    await ask(customer, 'Hello.').expect(502);
    await ask(customer, 'Hello.').expect(200);
  });

  test('gets the failure if a call has acted', async () => {
    answer();
    const { customer } = await newChat();
    model.on('Pay.', callTool('charge'), httpError(400));
    for (let count = 0; count < 2; count++) await ask(customer, 'Pay.').expect(502);
    expect(sent()).toHaveLength(1);
  });
});

test('calls that wait through a deploy are judged by its policies', async () => {
  answer();
  model.otherwise = () => done;
  const park = async (message, call) => {
    const chat = await newChat({ attributes: { org: 'ours' } });
    const runId = await chat.customer.submit(chat.session, model.on(message, call, done));
    return { ...chat, runId, asked: await nextApproval(chat.session) };
  };
  const confirm = await park('Confirm.', callTool('confirm', { quantity: 1 }));
  const refund = await park('Refund.', callTool('refund', { org: 'theirs' }));
  const later = await park('Later.', callTool('later', { to: 'eve@example.com' }));
  await deploy({
    confirm: { approver: 'staff' },
    refund: { approver: 'user', bind: { org: 'end_user.attributes.org' } },
    later: { sources: { '/to': ['user'] } },
  });

  expect(await pending(confirm.customer, confirm.session)).toEqual([]);
  await decide(confirm.customer, confirm.asked, { approved: true }, 403);
  await decide(admin, confirm.asked);
  expect(await pending(refund.customer, refund.session)).toMatchObject([{ approver: 'user' }]);
  await decide(refund.customer, refund.asked);
  await decide(admin, later.asked);
  const errors: unknown[] = [];
  for (const { asked } of [confirm, refund, later]) errors.push(...(await admin.ended(asked.run_id)).errors);
  expect([errors, sent()]).toEqual([[null, 'denied', 'untrusted_source'], [{ quantity: 1 }]]);
  await until('the result', async () => (await later.customer.get(`/sessions/${later.session}/messages`)).length === 3);
  await deploy();
});

test("the config's tools are for admins' plain sessions, and those in MEMBER_TOOLS for others'", async () => {
  const [member, staff] = [await server.newUser(), await server.newAccount('staff')];
  const enable = async (client: Client, tool) =>
    (await client.request('post', '/sessions', { tools_enabled: [tool], name: 'Test' })).status;
  const statuses = (client) => Promise.all(['calculator', 'charge', 'refund'].map((tool) => enable(client, tool)));
  expect([await statuses(member), await statuses(staff), await statuses(admin)]).toEqual([
    [201, 403, 403],
    [201, 403, 403],
    [201, 201, 201],
  ]);
  expect((await member.get('/tools')).map(({ name }) => name)).not.toContain('charge');

  await server.restart({ MEMBER_TOOLS: '*' });
  expect([await statuses(member), await statuses(staff)]).toEqual([
    [201, 201, 403],
    [201, 201, 201],
  ]);
  const session = await member.newSession(['charge']);
  await member.expect(403, 'patch', `/sessions/${session}`, { tools_enabled: ['charge', 'refund'] });

  await server.restart();
  expect((await member.run(session, model.on('Pay.', callTool('charge'), done))).errors).toEqual(['unknown_tool']);
});

test('a namesake that bind can not reach stops the start', async () => {
  server.sandbox.writeConfigFile({
    ...configWith(server.sandbox),
    tools: { shop__deep: { bind: { customer: 'end_user.id' } } },
  });
  await expect(server.restart()).rejects.toThrow('"customer" deep in its body');
});
