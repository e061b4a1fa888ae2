import { inspect } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { AgentCore, type ClientOptions, confirmSignIn, type RunEvent } from '#client';
import { newEmail, PASSWORD } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { freePort } from '../support/loopback.server.js';
import { callTool, say } from '../support/model/index.js';
import { startPrefixProxy } from '../support/prefix-proxy.js';
import { confirmationFrom } from '../support/tracker.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';
import { useTracker } from '../support/use-tracker.js';

const { tracker, settings } = await useTracker();
const server = useServer({
  settings: { ALLOW_REGISTRATION: 'true', TRUST_PROXY: 'loopback', ...settings },
  config: () => ({
    agents: {
      support: { prompt: 'Be brief.', tools: ['calculator'], public: true, visitors: true, dailyTokens: 100_000 },
    },
    knowledge: { help: {} },
    connections: { tracker: tracker.connection() },
    tools: { calculator: { approval: true } },
  }),
});
const { model, user } = server;

/** These have clients of their own. */
const NOT_NATIVE = /^\/(api\/v1\/|v1\/|callbacks\/|connections\/callback|agents\/{name}\/(?!visitors)|metrics$)/;

let proxy: Awaited<ReturnType<typeof startPrefixProxy>>;
beforeAll(async () => void (proxy = await startPrefixProxy(server.url, '/help/agent')));
afterAll(() => proxy.stop());

const connect = (options: Partial<ClientOptions> = {}) =>
  new AgentCore({ url: `${proxy.url}/`, token: user.token, ...options });

async function collect(stream: AsyncIterable<RunEvent>, frames: RunEvent[] = []) {
  for await (const frame of stream) frames.push(frame);
  return frames;
}

const textOf = (frames: RunEvent[]) =>
  frames.map((frame) => (frame.event === 'content_delta' ? frame.data.delta : '')).join('');

test('every native route of the OpenAPI document has a method, which works', async () => {
  const sent: string[] = [];
  const as = (token?: string) =>
    connect({
      token,
      fetch: (url, init) => {
        sent.push(`${init.method} ${url.slice(proxy.url.length).split('?')[0]}`);
        return fetch(url, init);
      },
    });
  const [guest, admin] = [as(), as(user.token)];
  expect(await guest.health()).toEqual({ status: 'ok' });
  expect(await guest.auth.registration()).toEqual({ open: true });

  const account = { email: newEmail(), password: PASSWORD };
  const member = as((await guest.auth.register(account)).access_token);
  const key = await member.apiKeys.create({ name: 'backend' });
  expect((await member.apiKeys.list()).items).toMatchObject([{ name: 'backend' }]);
  expect((await as(key.key).auth.me()).email).toBe(account.email);
  await member.apiKeys.delete(key.id);
  expect((await member.auth.updateMe({ username: 'Grace' })).username).toBe('Grace');
  const memory = await member.memory.create({ content: 'Keeps bees.' });
  expect((await member.memory.list()).items).toEqual([memory]);
  expect((await member.memory.search({ q: 'bees & wasps?' })).items).toMatchObject([memory]);
  await member.memory.delete(memory.id);
  await member.auth.changePassword({ old_password: PASSWORD, new_password: 'another + password' });
  await as((await guest.auth.logIn({ ...account, password: 'another + password' })).access_token).auth.deleteMe();

  const colleague = await admin.users.create({ email: newEmail(), password: PASSWORD });
  expect((await admin.users.update(colleague.id, { role: 'staff' })).role).toBe('staff');
  expect((await admin.users.list()).items[0]!.id).toBe(colleague.id);
  await admin.users.delete(colleague.id);
  expect((await admin.agents.list()).items).toEqual([await admin.agents.get('support')]);
  expect((await admin.models.list()).items).toMatchObject([{ default: true }]);
  expect((await admin.tools.list()).items.map(({ name }) => name)).toContain('calculator');

  const customerId = 'shop/17 ?#%上海';
  const customer = as((await admin.endUsers.createToken(customerId)).access_token);
  expect((await admin.endUsers.list()).items).toEqual([await admin.endUsers.get(customerId)]);
  const { id } = await customer.sessions.create({ agent: 'support', name: 'First' });
  await customer.sessions.update(id, { name: 'Sums' });
  expect((await admin.sessions.list({ end_user: customerId })).items).toMatchObject([{ id, name: 'Sums' }]);
  const { message } = model.on('Add.', callTool('calculator', { expression: '1 + 1' }), say('Two.'));
  const { run_id } = await customer.runs.create(id, { message }, { idempotencyKey: 'once' });
  expect(await customer.runs.create(id, { message }, { idempotencyKey: 'once' })).toMatchObject({ run_id });
  for await (const { event } of customer.runs.stream(run_id)) {
    if (event !== 'needs_approval') continue;
    const [approval] = (await admin.approvals.list()).items;
    await admin.approvals.decide(run_id, approval!.call_id, { approved: true });
  }
  await customer.runs.rate(run_id, { rating: 'up' });
  expect((await admin.runs.list({ feedback: 'up' })).items).toEqual([await admin.runs.get(run_id)]);
  expect((await admin.runs.steps(run_id)).items.at(-1)!.payload).toMatchObject({ content: 'Two.' });
  expect((await customer.sessions.runs(id)).items).toEqual((await customer.sessions.get(id)).runs);
  expect((await customer.sessions.messages(id)).items.map(({ content }) => content)).toEqual([message, 'Two.']);
  expect((await admin.usage.list({ group_by: 'end_user' })).items).toMatchObject([{ key: customerId }]);
  expect(JSON.stringify(await admin.endUsers.export(customerId))).toContain('Two.');
  await expect(customer.runs.citation(run_id, 'none')).rejects.toMatchObject({ status: 404 });
  expect((await admin.runs.attachments(run_id)).items).toEqual([]);
  await admin.sessions.handOff(id);
  expect((await admin.sessions.reply(id, { text: 'Hello.' })).author).toBe('staff');
  await admin.sessions.release(id);
  await admin.endUsers.delete(customerId);
  expect((await as((await guest.agents.createVisitor('support')).access_token).auth.me()).role).toBe('end_user');

  const own = await admin.sessions.create({ name: 'Own', tools_enabled: ['calculator'] });
  const browser = as((await admin.sessions.createToken(own.id)).access_token);
  const parked = model.on('Park.', callTool('calculator', { expression: '1' }));
  await browser.runs.cancel((await browser.runs.create(own.id, { message: parked.message })).run_id);
  for await (const frame of browser.sessions.events(own.id, { after: '0' })) {
    if (frame.event !== 'run' || frame.data.status !== 'cancelled') continue;
    await expect(browser.runs.sendResult(frame.data.run_id, 'late', { result: 1 })).rejects.toMatchObject({
      status: 409,
    });
    break;
  }
  await admin.sessions.clearMessages(own.id);
  await admin.sessions.delete(own.id);

  const schedule = await admin.schedules.create({ agent: 'support', message: 'Hi.', cron: '0 0 1 1 *' });
  await admin.schedules.update(schedule.id, { paused: true });
  expect((await admin.schedules.list()).items).toEqual([await admin.schedules.get(schedule.id)]);
  await admin.schedules.delete(schedule.id);
  expect((await admin.workflows.list()).items).toEqual([]);
  await expect(admin.workflows.start('triage')).rejects.toMatchObject({ status: 404 });
  expect((await admin.webhooks.deliveries({ status: 'failed' })).items).toEqual([]);
  await expect(admin.webhooks.retry(schedule.id)).rejects.toMatchObject({ message: 'No such delivery.' });

  expect((await admin.knowledge.bases()).items).toEqual([{ name: 'help', description: '' }]);
  const file = await admin.files.upload(new Blob(['Returns are free.']), 'returns.md');
  expect(await (await admin.files.download(file.id)).text()).toBe('Returns are free.');
  const page = await admin.knowledge.put('help', 'shop/returns', { title: 'Returns', file_id: file.id });
  expect((await admin.files.list()).items).toEqual([file]);
  await admin.files.delete(file.id);
  expect((await admin.knowledge.list('help')).items).toEqual([page]);
  expect((await admin.knowledge.search('help', { q: 'free' })).items).toMatchObject([{ document_id: page.id }]);
  await admin.knowledge.delete('help', page.id);

  expect((await admin.tenants.put('acme', { name: 'Acme' })).name).toBe('Acme');
  expect((await admin.tenants.list()).items).toEqual([await admin.tenants.get('acme')]);
  expect(await admin.tenants.export('acme')).toMatchObject({ end_users: [] });
  await admin.tenants.delete('acme');

  await confirmSignIn(admin, await confirmationFrom((await admin.connections.start('tracker')).url, 'ada'));
  expect((await admin.connections.list()).items).toEqual([{ name: 'tracker', connected: true }]);
  await admin.connections.put('tracker', { access_token: 'another' });
  await admin.connections.delete('tracker');
  expect((await admin.sessions.signIns((await admin.sessions.create()).id)).items).toEqual([]);

  const { paths } = await user.get('/openapi.json');
  const routes = Object.keys(paths)
    .filter((path) => !NOT_NATIVE.test(path))
    .flatMap((path) => Object.keys(paths[path]).map((method) => `${method.toUpperCase()} ${path}`));
  const routeOf = (request: string) =>
    routes.find((route) => route === request) ??
    routes.find((route) => new RegExp(`^${route.replace(/{\w+}/g, '[^/]+')}$`).test(request));
  expect([...new Set(sent.map(routeOf))].sort()).toEqual(routes.sort());
});

test("a page's `next` is the cursor of the following one", async () => {
  const { sessions } = connect({ token: (await server.newUser()).token });
  for (const name of ['a', 'b', 'c']) await sessions.create({ name });
  const first = await sessions.list({ limit: 2, cursor: undefined });
  const last = await sessions.list({ limit: 2, cursor: first.next });
  expect([...first.items, ...last.items].map(({ name }) => name)).toEqual(['c', 'b', 'a']);
  expect(last.next).toBeUndefined();
});

describe('a failure', () => {
  test("has the server's status, code and details", async () => {
    await expect(connect().runs.create(await user.newSession(), { message: '' })).rejects.toMatchObject({
      status: 422,
      code: 'invalid_request',
      details: [{ field: 'message' }],
      requestId: expect.any(String),
    });
    await expect(collect(connect().runs.stream('nothing'))).rejects.toMatchObject({ status: 404 });
  });

  test('has a code of its own if AgentCore did not answer', async () => {
    const nobody = connect({ url: `http://127.0.0.1:${await freePort()}` });
    await expect(nobody.health()).rejects.toMatchObject({ status: 0, code: 'unreachable' });
    const elsewhere = connect({ url: new URL(proxy.url).origin });
    await expect(elsewhere.health()).rejects.toMatchObject({ status: 404, code: 'unexpected_response' });
    const page = connect({ url: `${proxy.url}/docs`, fetch: () => fetch(`${proxy.url}/docs`) });
    await expect(collect(page.runs.stream('any'))).rejects.toMatchObject({ status: 200, code: 'unexpected_response' });
  });

  test.each(['', '.', '..', undefined])('comes at once for the id %j, which would name another route', async (id) => {
    await expect(connect().sessions.clearMessages(id!)).rejects.toMatchObject({ code: 'invalid_argument' });
    await expect(collect(connect().runs.stream(id!))).rejects.toMatchObject({ code: 'invalid_argument' });
  });

  test('shows no secret, and nor does the client', async () => {
    const core = connect({ token: 'hunter2\nx' });
    const error = await core.auth.me().catch((thrown) => thrown);
    expect(error.code).toBe('invalid_argument');
    expect(inspect([error, core], { depth: null })).not.toContain('hunter2');
    expect(() => connect({ url: 'http://me:hunter2@127.0.0.1' })).toThrow(/^url must be[^2]*$/);
  });
});

describe('a stream', () => {
  test('goes on through a cut and refusals that pass, with a fresh token, and loses or doubles nothing', async () => {
    const [gate, text] = [new Gate(), 'One 上海, two 上海, three.'];
    const script = model.on('Count.', say(text, { pieceLength: 5, pause: { gate, after: 2 } }));
    const runId = await user.submit(await user.newSession(), script);
    const faults: Response[] = [];
    const failures: number[] = [];
    let tokensGiven = 0;
    const core = connect({
      token: async () => (tokensGiven++, user.token),
      fetch: async (url, init) => faults.shift() ?? fetch(url, init),
    });
    const frames: RunEvent[] = [];
    const reading = collect(core.runs.stream(runId, { onRetry: ({ status }) => failures.push(status) }), frames);
    await until('some text', () => textOf(frames));
    faults.push(new Response('Bad gateway', { status: 502 }), new Response('Slow down', { status: 429 }));
    proxy.cut();
    gate.open();
    await reading;
    expect([failures, tokensGiven, textOf(frames)]).toEqual([[0, 502, 429], 4, text]);
    expect(frames.flatMap(({ data }) => ('seq' in data ? [data] : []))).toEqual(await user.get(`/runs/${runId}/steps`));
    expect(frames.at(-1)).toEqual({ id: 'done', event: 'done', data: { status: 'completed' } });
    expect(await collect(core.runs.stream(runId, { after: frames.at(-3)!.id }))).toEqual(frames.slice(-2));
    expect(await collect(core.runs.stream(runId, { after: 'done' }))).toEqual([]);
  });

  test('outlives a restart, and ends early on a signal or when `onRetry` throws', async () => {
    const script = model.on('Add.', callTool('calculator', { expression: '1 + 1' }), say('Two.'));
    const runId = await user.submit(await user.newSession(['calculator']), script);
    const leave = new AbortController();
    const giveUp = () => {
      throw new Error('Enough.');
    };
    const seen: RunEvent[][] = [[], [], []];
    const endings = Promise.allSettled([
      collect(connect().runs.stream(runId), seen[0]),
      collect(connect().withSignal(leave.signal).runs.stream(runId), seen[1]),
      collect(connect().runs.stream(runId, { onRetry: giveUp }), seen[2]),
    ]);
    await until('the run to park', () => seen.every((frames) => frames.at(-1)?.event === 'needs_approval'));
    leave.abort('Left.');
    await server.restart();
    const { call_id } = (await user.get(`/runs/${runId}/steps`)).at(-1).payload;
    await connect().approvals.decide(runId, call_id, { approved: true });
    expect(await endings).toMatchObject([
      { status: 'fulfilled' },
      { reason: 'Left.' },
      { reason: { message: 'Enough.' } },
    ]);
    expect(seen[0]!.flatMap(({ data }) => ('seq' in data ? [data] : []))).toEqual(
      await user.get(`/runs/${runId}/steps`),
    );
  });
});
