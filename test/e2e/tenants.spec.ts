import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { Database } from '#database';
import { Client, type Method, newEmail, PASSWORD } from '../support/client.js';
import type { Json } from '../support/json.js';
import { callTool, say } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { signingKey } from '../support/signing-key.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer({
  codeConfig: ({ outside }) => ({
    codeTools: [
      { name: 'refund', description: 'Refund.', parameters: z.object({}), approval: true, run: () => 'Paid.' },
    ],
    httpTools: {
      look: {
        description: 'Look.',
        url: `${outside.url}/look`,
        parameters: { type: 'object', properties: { company: { type: 'string' } } },
        bind: { company: 'end_user.tenant' },
      },
    },
    knowledge: { own: { perTenant: true }, common: {} },
    endUsers: { jwksUrl: `${outside.url}/jwks`, issuer: 'shop', audience: 'agents', tenantClaim: 'org.id' },
    agents: {
      support: { public: true, prompt: 'TEAMS-SECRET prompt', tools: ['refund', 'look'], knowledge: ['own'] },
      varied: { public: true, prompt: () => 'TEAMS-SECRET prompt' },
      backoffice: { description: 'TEAMS-SECRET' },
    },
  }),
});
const { user: team, model, outside, guest } = server;
beforeEach(() => void (model.otherwise = () => say('Hello.')));

const inTenant = (tenant?: string) => (tenant ? `?tenant=${tenant}` : '');
const talk = async (user: Client, agent = 'support', said: Json = 'Hi.') =>
  team.ended(await user.submit(await user.newSessionWith(agent), said));

/** One of everything, each with `word` in it. Every tenant has an end user `c1`. */
async function populate(word: string, tenant?: string) {
  const user = await server.newEndUser({ tenant, name: word, private: { note: 'TEAMS-SECRET' } }, 'c1');
  await server.newEndUser({ tenant }, word);
  const file = (await user.request('post', '/files').attach('file', Buffer.from(word), `${word}.txt`).expect(201)).body
    .id;
  const session = await user.newSessionWith('support', { name: word });
  const run = await user.submit(session, model.on(word, callTool('refund')));
  const call = (await team.parked(run)).split('/').at(-1)!;
  await team.ended(await user.submit(await user.newSessionWith('support'), 'See.', { attachments: [file] }));
  const handedOver = await user.newSessionWith('support', { name: word });
  await team.expect(201, 'post', `/sessions/${handedOver}/replies`, { text: word });
  const varied = (await talk(user, 'varied', `${word} too`)).id;
  const internal = await team.expect(200, 'post', '/agents/backoffice/runs', {
    message: 'TEAMS-SECRET',
    end_user: { id: 'c1', tenant },
  });
  const memory = (await user.expect(201, 'post', '/memory', { content: word })).id;
  const account = (
    await team.expect(201, 'post', '/users', {
      email: `${word}@example.com`,
      password: PASSWORD,
      role: 'staff',
      tenant,
    })
  ).id;
  const schedule = (
    await team.expect(201, 'post', '/schedules', {
      agent: 'support',
      message: word,
      cron: '0 0 1 1 *',
      paused: true,
      end_user: 'c1',
      tenant,
    })
  ).id;
  await team.expect(200, 'put', `/knowledge/${tenant ? 'own' : 'common'}/documents/${word}${inTenant(tenant)}`, {
    title: word,
    text: `Holidays at ${word}.`,
  });
  return { word, tenant, user, file, session, run, call, varied, internal, memory, account, schedule };
}

describe("a tenant's admin, staff, key and end user", () => {
  let [own, other, none]: Awaited<ReturnType<typeof populate>>[] = [];
  let admin: Client;
  let callers: Client[];
  let routes: [Method, string][];

  beforeAll(async () => {
    model.otherwise = () => say('Hello.');
    [own, other, none] = [
      await populate('ours', 'acme'),
      await populate('theirs', 'globex'),
      await populate('nobodys'),
    ];
    admin = await server.newAccount('admin', 'acme');
    const key = new Client(server, (await admin.expect(201, 'post', '/auth/api-keys', { name: 'Key' })).key);
    callers = [admin, await server.newAccount('staff', 'acme'), key, own.user];
    const { paths } = await guest.get('/openapi.json');
    routes = Object.keys(paths).flatMap((path) =>
      Object.keys(paths[path]).map((method) => [method, path] as [Method, string]),
    );
  });

  function pathOf(template: string, { word, tenant, ...ids }: Json): string {
    const byOwner = {
      sessions: ids.session,
      session: ids.session,
      models: ids.session,
      runs: ids.run,
      files: ids.file,
      memory: ids.memory,
      users: ids.account,
      schedules: ids.schedule,
      tenants: tenant,
      'end-users': word,
      documents: word,
    };
    return template
      .replace(/([\w-]+)\/\{id\}/, (_, owner) => `${owner}/${byOwner[owner] ?? ids.session}`)
      .replace('{call_id}', ids.call)
      .replace('{base}', tenant ? 'own' : 'common')
      .replace(/\{\w+\}/, 'support');
  }

  const BODIES = {
    run: { message: 'Hi.' },
    name: { name: 'Mine' },
    replies: { text: 'Hi.' },
    feedback: { rating: 'up' },
  };
  const FILTERS = [
    'q=Holidays',
    'q=s',
    'agent=support',
    'end_user=c1',
    'mode=human',
    'status=decided',
    'include=preview',
    'awaiting=approval',
    'tenant=globex',
    'tenant=acme',
    'end_user=nobodys',
    ...['end_user', 'tenant', 'model', 'day', 'variant'].flatMap((group) => [
      `group_by=${group}`,
      `group_by=${group}&top=runs`,
    ]),
  ];

  it("read nothing of another tenant, of none or of the team's, on any route and with any filter", async () => {
    const seen: string[] = [];
    const reads = routes
      .filter(([method, path]) => method === 'get' && !/stream|events|metrics/.test(path))
      .map(([, path]) => path);
    const lists = reads
      .filter((path) => !path.includes('{id}'))
      .flatMap((path) => FILTERS.map((filter) => `${path}?${filter}`));
    const things = [
      own,
      other,
      none,
      { ...own, run: own.varied, word: 'c1' },
      { ...own, run: own.internal.run_id, session: own.internal.session_id },
    ];
    const paths = new Set(things.flatMap((thing) => [...reads, ...lists].map((template) => pathOf(template, thing))));
    for (const caller of callers) {
      for (const path of paths) {
        const { status, text } = await caller.request('get', path);
        expect([path, status < 500]).toEqual([path, true]);
        seen.push(`${path.replace(/theirs|globex|nobodys/g, '')} ${text}`);
      }
    }
    const foreign = [other, none].flatMap(({ word, session, run, file, account, schedule }) => [
      word,
      ...[session, run, file, account, schedule].map((id) => `"${id}`),
    ]);
    const leak = new RegExp([...foreign, 'globex', 'TEAMS-SECRET', (await team.get('/auth/me')).email].join('|'));
    expect(seen.filter((text) => leak.test(text))).toEqual([]);
    for (const id of [own.session, own.run, own.account, own.schedule]) expect(seen.join()).toContain(`"${id}`);
  }, 120_000);

  it('find nothing at the id of another tenant or of none, and so change nothing', async () => {
    const snapshot = async () =>
      JSON.stringify([
        await team.get('/tenants/globex/export'),
        await team.get('/end-users/c1/export'),
        await team.get('/users'),
        await team.get('/knowledge/common/documents'),
      ]);
    const before = await snapshot();
    // A chat's id is the caller's own name for it. A token and a document are made in the caller's own tenant.
    const byId = routes.filter(
      ([method, path]) =>
        path.includes('{id}') &&
        !/chat\/|callbacks|end-users.*token/.test(path) &&
        !(method === 'put' && path.includes('documents')),
    );
    for (const caller of callers) {
      for (const [method, template] of byId) {
        for (const thing of [other, none]) {
          const body = template.includes('approvals')
            ? { approved: true }
            : template.includes('results')
              ? { result: 1 }
              : BODIES[template.split('/').at(-1)!];
          const { status } = await caller.request(method, pathOf(template, thing), body);
          expect(`${method} ${template} ${status}`).toMatch(/ 40[34]$/);
        }
      }
    }
    expect(await snapshot()).toBe(before);
  }, 120_000);

  it('get 403 for naming another tenant, and make things in their own', async () => {
    const makes: [Method, string, Json][] = [
      ['post', '/end-users/new/token', {}],
      ['post', '/users', { email: newEmail(), password: PASSWORD }],
      ['post', '/schedules', { agent: 'support', message: 'Hi.', cron: '0 0 1 1 *', paused: true, end_user: 'c1' }],
    ];
    for (const [method, path, body] of makes) {
      await admin.expect(403, method, path, { ...body, tenant: 'globex' });
      await admin.expect(201, method, path, body);
    }
    const run = (end_user) => admin.request('post', '/agents/support/runs', { message: 'Hi.', end_user });
    await run({ id: 'c1', tenant: 'globex' }).expect(403);
    await run({ id: 'c1', private: { limit: 1e9 } }).expect(403);
    expect((await run('c1').expect(200)).body.tenant).toBe('acme');
    await admin.expect(403, 'put', '/knowledge/own/documents/x?tenant=globex', { title: 'X', text: 'X' });
    await admin.expect(404, 'put', '/knowledge/common/documents/x', { title: 'X', text: 'X' });
    for (const list of ['/users', '/end-users', '/schedules'])
      expect(new Set((await admin.get(list)).map(({ tenant }) => tenant))).toEqual(new Set(['acme']));
  });

  it("have no plain session, no agent that is not public, and no say in the team's", async () => {
    await admin.expect(403, 'post', '/sessions', {});
    await admin.expect(404, 'post', '/sessions', { agent: 'backoffice' });
    await admin.expect(422, 'post', '/schedules', { agent: 'backoffice', message: 'Hi.', cron: '0 0 1 1 *' });
    await admin.expect(422, 'post', '/end-users/c1/token', { agents: ['backoffice'] });
    await admin.expect(422, 'patch', `/users/${own.account}`, { role: 'member' });
    await assertRefused(team.request('patch', `/users/${own.account}`, { tenant: 'globex' }), 422, 'tenant');
    expect((await assertRefused(team.request('delete', '/auth/me'), 409)).code).toBe('last_admin');
  });

  it('oversee their own, by streams and tickets too', async () => {
    const [, staff] = callers;
    await staff!.expect(200, 'get', `/files/${own.file}`);
    expect((await staff!.get('/usage?group_by=tenant')).map(({ key }) => key)).toEqual(['acme']);
    expect((await staff!.get('/usage')).find(({ key }) => key === 'varied').runs).toBe(1);
    expect(await staff!.get('/approvals')).toMatchObject([{ run_id: own.run, tenant: 'acme' }]);
    await staff!.expect(204, 'delete', `/runs/${own.run}`);
    expect(JSON.stringify(await staff!.frames(own.varied))).toMatch(/^(?!.*TEAMS-SECRET).*"hook":"prompt"/);
    const { stream_url } = await staff!.expect(202, 'post', `/sessions/${await staff!.newSessionWith('support')}/run`, {
      message: 'Hi.',
    });
    await guest.request('get', stream_url).expect(200);
    await guest.expect(401, 'get', stream_url.replace(/[\da-f-]{36}/, other.run));
  });

  it('are exported and erased with all that is theirs, and no more', async () => {
    const exported = await team.get('/tenants/globex/export');
    expect(exported).toMatchObject({
      tenant: { id: 'globex' },
      end_users: [
        { end_user: { id: 'theirs' } },
        { end_user: { id: 'c1' }, files: [{ id: other.file }], memories: [{ id: other.memory }] },
      ],
      accounts: [{ account: { id: other.account } }],
      documents: [{ base: 'own', id: 'theirs', text: 'Holidays at theirs.' }],
      schedules: [{ id: other.schedule }],
    });
    await team.expect(204, 'delete', '/tenants/globex');
    await other.user.expect(401, 'get', '/sessions');
    const database = server.get(Database);
    for (const { name } of await database.query<Json>(
      'SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()',
    ))
      expect([
        name,
        await database.query(
          `SELECT 1 FROM ${name} AS row WHERE row::text LIKE '%theirs%' AND row::text NOT LIKE '%acme%'`,
        ),
      ]).toEqual([name, []]);
    expect((await team.get('/end-users?q=c1')).map(({ tenant }) => tenant)).toEqual([undefined, 'acme']);
  });
});

it('one id in two tenants is two people, whom filters, tools and usage tell apart', async () => {
  outside.on('POST /look', () => ({ body: 'Seen.' }));
  for (const tenant of ['ü/1', 'two', undefined]) {
    const user = await server.newEndUser({ tenant }, 'same');
    expect([await user.get('/memory'), await user.get('/sessions')]).toEqual([[], []]);
    await user.expect(201, 'post', '/memory', { content: 'Keeps bees.' });
    const { id, run } = await talk(user, 'support', model.on(`Look, ${tenant}.`, callTool('look'), say('Seen.')));
    const filter = `end_user=same${tenant ? `&tenant=${encodeURIComponent(tenant)}` : ''}`;
    expect([run.tenant, await team.get(`/runs?${filter}`), await team.get(`/sessions?${filter}`)]).toMatchObject([
      tenant ?? null,
      [{ run_id: id }],
      [{ id: run.session_id }],
    ]);
  }
  expect(outside.requests.map(({ headers, body }) => [headers['x-agentcore-tenant'], body.company])).toEqual([
    ['%C3%BC%2F1', 'ü/1'],
    ['two', 'two'],
  ]);
  expect(
    (await team.pages('/usage?group_by=end_user&limit=1')).flat().filter(({ key }) => key === 'same'),
  ).toHaveLength(3);
});

it("a token from the team's sign-in has its tenant in a claim, and is refused without", async () => {
  const key = signingKey();
  outside.on('GET /jwks', () => ({ body: { keys: [key.published] } }));
  const as = async (org) => new Client(server, await key.sign({ sub: 'ada', org }));
  expect((await (await as({ id: 7 })).get('/auth/me')).tenant).toBe('7');
  await team.get('/tenants/7');
  for (const org of [undefined, { id: '' }, { id: ['a'] }]) await (await as(org)).expect(401, 'get', '/auth/me');
});

it("a spent budget stops a tenant's users with any agent, and its schedules, and no erasure refunds it", async () => {
  await team.expect(200, 'put', '/tenants/thrifty', { name: 'Thrifty', monthly_tokens: 1 });
  const first = await server.newEndUser({ tenant: 'thrifty' });
  const { run } = await talk(first);
  const isRefused = async () => {
    const user = await server.newEndUser({ tenant: 'thrifty' }, 'next');
    const sent = user.request('post', `/sessions/${await user.newSessionWith('varied')}/run`, { message: 'Hi.' });
    expect(await assertRefused(sent, 429)).toMatchObject({
      code: 'budget_exceeded',
      message: expect.stringContaining('month'),
    });
  };
  await isRefused();
  await talk(await server.newEndUser({ tenant: 'rich' }));
  const { id } = await team.expect(201, 'post', '/schedules', {
    agent: 'support',
    message: 'Hi.',
    cron: '* * * * * *',
    end_user: 'next',
    tenant: 'thrifty',
  });
  await until('a skipped time', async () => (await team.get(`/schedules/${id}`)).skipped === 'budget_exceeded');

  await team.expect(204, 'delete', '/tenants/thrifty');
  expect(await team.expect(200, 'put', '/tenants/thrifty', { monthly_tokens: 1 })).toMatchObject({
    name: null,
    used_tokens: run.tokens_used,
  });
  await isRefused();
  expect(await team.expect(200, 'put', '/tenants/thrifty', { name: 'Back' })).toMatchObject({ monthly_tokens: 1 });
  await server.get(Database).query(`UPDATE usage_by_tenant SET day = day - 31 WHERE tenant = 'thrifty'`);
  await talk(await server.newEndUser({ tenant: 'thrifty' }));
  for (const fault of [{ monthly_tokens: -1 }, { monthly_usd: '5' }])
    await assertRefused(team.request('put', '/tenants/thrifty', fault), 422, Object.keys(fault)[0]);
});

it("an agent searches its user's tenant's documents, which score as they would alone, and none for a user of no tenant", async () => {
  const put = (tenant, id, text) =>
    team.expect(200, 'put', `/knowledge/own/documents/${id}${inTenant(tenant)}`, { title: id, text });
  await put('small', 'leave', 'Leave is 25 days.');
  await put('small', 'pay', 'Pay comes monthly.');
  const search = () => team.get('/knowledge/own/search?q=leave+days&tenant=small');
  await until(
    'the vectors',
    async () => !(await server.get(Database).query('SELECT FROM knowledge_vectors WHERE embedding IS NULL')).length,
  );
  const alone = await search();
  await put(
    'large',
    'leave',
    Array.from({ length: 150 }, (_, index) => `## Leave ${index}\n\n${'Leave days. '.repeat(80)}`).join('\n\n'),
  );
  expect(await search()).toEqual(alone);
  for (const tenant of ['small', undefined]) {
    const script = model.on(`Leave, ${tenant}?`, callTool('search_own', { query: 'leave' }), say('So.'));
    const { results } = await talk(await server.newEndUser({ tenant }), 'support', script);
    expect(JSON.parse(results[0].result)[0]?.text).toEqual(tenant && expect.stringContaining('25 days'));
  }
  await assertRefused(team.request('put', '/knowledge/own/documents/x', { title: 'X', text: 'X' }), 422, 'tenant');
  await assertRefused(team.request('get', '/knowledge/common/documents?tenant=small'), 422, 'tenant');
});
