// What one customer can take: tokens, storage and the API's memory.
import { once } from 'node:events';
import { request, type ClientRequest } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { Gate } from '../support/gate.js';
import { callTool, say } from '../support/model/index.js';
import { CHAT_MODEL } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const MB = 1024 * 1024;
const agents = {
  open: { public: true, tools: ['summarise_text'] },
  each: { public: true, dailyTokensPerUser: 150 },
  dollars: { public: true, dailyUsd: 1 },
  thrifty: { public: true, dailyTokensPerUser: 1, tools: ['calculator'] },
  all: { public: true, dailyTokens: 250, agents: ['open'] },
};
const server = useServer({
  config: () => ({
    agents,
    models: { [CHAT_MODEL]: { price: { input: 1e5, output: 1e5 } } },
    tools: { calculator: { approval: true, background: true } },
  }),
  settings: { STORAGE_MB_PER_USER: '0.1' },
});
const { model, user: admin } = server;
const done = say('Done.');

async function tokensOf({ id }) {
  const row = (await admin.get('/usage?group_by=end_user')).find(({ key }) => key === id);
  return row ? row.input_tokens + row.output_tokens : 0;
}

test("a budget in dollars is one for all of an agent's users", async () => {
  const [first, second] = [await server.newEndUser(), await server.newEndUser()];
  await admin.ended(await first.submit(await first.newSessionWith('dollars'), model.on('Spend.', done)));
  await second.expect(429, 'post', `/sessions/${await second.newSessionWith('dollars')}/run`, { message: 'Me too.' });
});

test('a background result is still told once the budget is spent', async () => {
  const customer = await server.newEndUser();
  const session = await customer.newSessionWith('thrifty');
  await admin.ended(
    await customer.submit(session, model.on('Add.', callTool('calculator', { expression: '1' }), done)),
  );
  await customer.expect(429, 'post', `/sessions/${session}/run`, { message: 'More.' });
  model.otherwise = () => say('It is one.');
  const { run_id, call_id } = await until('the call', async () => (await admin.get('/approvals'))[0]);
  await admin.expect(204, 'post', `/runs/${run_id}/approvals/${call_id}`, { approved: true });
  await until(
    'the reply',
    async () => (await customer.get(`/sessions/${session}/messages`)).at(-1).content === 'It is one.',
  );
});

describe('usage counts', () => {
  test('a reply that its customer stops', async () => {
    const [customer, gate] = [await server.newEndUser(), new Gate()];
    const script = model.on('Write.', say('word '.repeat(600), { pieceLength: 1000, pause: { gate, after: 3 } }));
    const runId = await customer.submit(await customer.newSessionWith('open'), script);
    await (await customer.stream(runId)).sees('content_delta');
    await customer.expect(204, 'delete', `/runs/${runId}`);
    const tokens = await until('the count', () => tokensOf(customer));
    gate.open();
    expect(tokens).toBeGreaterThan(300);
    expect((await admin.ended(runId, 'cancelled')).run.tokens_used).toBe(tokens);
  });

  test("a tool's own call in its run, and a title in none", async () => {
    const customer = await server.newEndUser();
    model.utility = () => say('Short.');
    const script = model.on('Sum up.', callTool('summarise_text', { text: 'Long.' }), done);
    const runId = await customer.submit(await customer.newSessionWith('open', { name: undefined }), script);
    await until('the title to be counted', async () => (await tokensOf(customer)) === 400);
    expect((await admin.ended(runId)).run.tokens_used).toBe(300);
  });
});

describe('a budget', () => {
  test('is checked again when a queued message begins', async () => {
    const [customer, gate] = [await server.newEndUser(), new Gate()];
    const session = await customer.newSessionWith('each');
    const script = model.on('Hi.', () => say('Hello.', { pause: { gate } }));
    const ids: string[] = [];
    for (let count = 0; count < 4; count++) ids.push(await customer.submit(session, script));
    gate.open();
    const codes: unknown[] = [];
    for (const id of ids) codes.push((await admin.ended(id, null)).run.error?.code);
    expect([codes, script.requests.length]).toEqual([[undefined, undefined, 'budget_exceeded', 'budget_exceeded'], 2]);
  });

  test('for all users together is spent by children too', async () => {
    const [first, second] = [await server.newEndUser(), await server.newEndUser()];
    model.on('Help.', done);
    await admin.ended(
      await first.submit(
        await first.newSessionWith('all'),
        model.on('Hi.', callTool('agent__open', { message: 'Help.' }), done),
      ),
    );
    const { error } = await second.expect(429, 'post', `/sessions/${await second.newSessionWith('all')}/run`, {
      message: 'Hi.',
    });
    expect(error.code).toBe('budget_exceeded');
  });
});

test("an end user's files and memories share one limit, and deleting makes room", async () => {
  const customer = await server.newEndUser();
  const upload = (client, size) => client.request('post', '/files').attach('file', Buffer.alloc(size, 'a'), 'a.txt');
  const { body: file } = await upload(customer, 90_000).expect(201);
  expect((await upload(customer, 20_000).expect(413)).body.error.code).toBe('storage_full');
  const remember = async (letter) =>
    (await customer.request('post', '/memory', { content: letter.repeat(7000) })).status;
  expect((await Promise.all([...'abcd'].map(remember))).sort()).toEqual([201, 201, 413, 413]);
  expect(await customer.get('/files')).toEqual([file]);
  await upload(admin, 200_000).expect(201);
  await customer.expect(204, 'delete', `/files/${file.id}`);
  expect(await remember('e')).toBe(201);
});

describe('a large body', () => {
  const old = { id: 'old', role: 'assistant' };
  const BODIES = {
    '/agents/open/chat': (id, text) => ({
      id,
      messages: [
        { ...old, text },
        { id, role: 'user', parts: [{ type: 'text', text: 'Hi.' }] },
      ],
    }),
    '/agents/open/ag-ui': (id, text) => ({
      threadId: id,
      runId: id,
      messages: [
        { ...old, content: text },
        { id, role: 'user', content: 'Hi.' },
      ],
    }),
    '/v1/chat/completions': (id, text) => ({
      model: 'open',
      stream: id.endsWith('1'),
      messages: [
        { role: 'tool', content: id + text },
        { role: 'user', content: 'Hi.' },
      ],
    }),
  };

  function post({ token }: { token?: string }, path: string, length: number): ClientRequest {
    const headers = { authorization: `Bearer ${token}`, 'content-length': length };
    return request(server.url + path, { method: 'POST', headers }).on('error', () => undefined);
  }

  function bytesInUse(): number {
    setFlagsFromString('--expose-gc');
    for (let count = 0; count < 2; count++) runInNewContext('gc')();
    const { heapUsed, external } = process.memoryUsage();
    return heapUsed + external;
  }

  test.each(Object.entries(BODIES))('to %s is let go while its reply goes on', async (path, bodyOf) => {
    const [customer, gate] = [await server.newEndUser(), new Gate()];
    model.on('Hi.', () => say('Hello.', { pause: { gate } }));
    const send = (id: string): Promise<unknown> => {
      const body = Buffer.from(JSON.stringify(bodyOf(id, 'a'.repeat(30 * MB))));
      return once(post(customer, path, body.length).end(body), 'response').then(([response]) =>
        once(response.resume(), 'end'),
      );
    };
    const before = bytesInUse();
    const replies = ['chat-1', 'chat-2', 'chat-3'].map(send);
    await gate.reached(3);
    await until('the bodies to go', () => bytesInUse() - before < 25 * MB, 10).finally(gate.open);
    await Promise.all(replies);
  });

  test('that stalls holds up only its sender', async () => {
    const [slow, other] = [await server.newEndUser(), await server.newEndUser()];
    const stalled = Array.from({ length: 5 }, () => post(slow, '/agents/open/chat', 50 * MB));
    for (const each of stalled) each.write('{');
    model.on('Hi.', done);
    await other
      .request('post', '/agents/open/chat', BODIES['/agents/open/chat']('chat', 'a'.repeat(9 * MB)))
      .expect(200);
    for (const each of stalled) each.destroy();
    await slow.request('post', '/agents/open/chat', { id: 'a'.repeat(9 * MB) }).expect(422);
  });

  test('holds up no small one that has no length, and such a one is read whole at any size', async () => {
    const stalled = [await server.newEndUser(), await server.newEndUser()].map((slow) =>
      post(slow, '/agents/open/chat', 50 * MB),
    );
    for (const each of stalled) each.write('{');
    const { token } = await server.newEndUser();
    model.on('Hi.', () => done);
    const send = async (size: number) => {
      const sent = request(`${server.url}/agents/open/chat`, {
        method: 'POST',
        headers: { authorization: `Bearer ${token}` },
      });
      const body = JSON.stringify(BODIES['/agents/open/chat'](`chat-${size}`, 'a'.repeat(size)));
      sent.write(body.slice(0, 20));
      const [response] = await once(sent.end(body.slice(20)), 'response');
      await once(response.resume(), 'end');
      return response.statusCode;
    };
    expect([await send(0), await send(60_000), stalled.some(({ destroyed }) => destroyed)]).toEqual([200, 200, false]);
    for (const each of stalled) each.destroy();
    expect([await send(70_000), await send(2 * MB)]).toEqual([200, 200]);
  });

  test('is not unpacked for a caller who is over the limit', async () => {
    await server.restart({ RATE_LIMIT_ENABLED: 'true', RATE_LIMIT_RUNS: '1' });
    const { token } = await server.newEndUser();
    const headers = { authorization: `Bearer ${token}`, 'content-encoding': 'gzip' };
    const send = async () =>
      (await fetch(`${server.url}/agents/open/chat`, { method: 'POST', headers, body: gzipSync('no JSON') })).status;
    expect([await send(), await send()]).toEqual([400, 429]);
  });
});

test('a budget in dollars needs a price for every model below it', async () => {
  const price = { input: 1, output: 1 };
  const models = { priced: { price }, free: {}, 'scripted-chat': { price } };
  const chain = {
    top: { model: 'priced', dailyUsd: 1, agents: ['middle'] },
    middle: { agents: ['top', 'last'] },
    last: { model: 'free' },
  };
  server.sandbox.writeConfigFile({ models, agents: chain });
  await expect(server.restart()).rejects.toThrow('agents.top.dailyUsd needs a price for the model free');
});
