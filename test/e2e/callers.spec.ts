import { describe, expect, it, jest } from '@jest/globals';
import { SignJWT } from 'jose';
import { type Caller, mayReach, reachOf, scopeSql } from '#auth';
import { Database, Parameters } from '#database';
import { Client, type Method, newEmail, PASSWORD } from '../support/client.js';
import { say } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { signingKey } from '../support/signing-key.js';
import { useServer } from '../support/use-server.js';

let moreOfSignIn = {};
const server = useServer({
  codeConfig: ({ outside }) => ({
    agents: { support: { public: true } },
    endUsers: {
      jwksUrl: `${outside.url}/jwks`,
      issuer: 'shop',
      audience: 'agents',
      attributeClaims: ['plan', 'teams'],
      ...moreOfSignIn,
    },
  }),
});
const { guest, user: admin, model, outside } = server;

// Guest, plain session's token, agent session's token, end user, member, staff, admin, and a tenant's staff and admin.
const KINDS = 'gpteMSAsa';
const WHO_MAY_CALL = {
  'get /health': 'gpteMSAsa',
  'get /metrics': 'gpteMSAsa',
  'post /auth/register': 'gpteMSAsa',
  'get /auth/registration': 'gpteMSAsa',
  'post /auth/token': 'gpteMSAsa',
  'post /auth/password': 'MSAsa',
  'get /auth/me': 'eMSAsa',
  'patch /auth/me': 'MSAsa',
  'delete /auth/me': 'MSAsa',
  'post /auth/api-keys': 'MSAsa',
  'get /auth/api-keys': 'MSAsa',
  'delete /auth/api-keys/{id}': 'MSAsa',
  'post /users': 'Aa',
  'get /users': 'Aa',
  'patch /users/{id}': 'Aa',
  'delete /users/{id}': 'Aa',
  'post /end-users/{id}/token': 'Aa',
  'get /end-users': 'SAsa',
  'get /end-users/{id}': 'SAsa',
  'get /end-users/{id}/export': 'Aa',
  'delete /end-users/{id}': 'Aa',
  'put /tenants/{id}': 'A',
  'get /tenants': 'SAsa',
  'get /tenants/{id}': 'SAsa',
  'get /tenants/{id}/export': 'Aa',
  'delete /tenants/{id}': 'A',
  'get /connections': 'eMSAsa',
  'get /connections/callback': 'gpteMSAsa',
  'post /connections/{name}/start': 'eMSAsa',
  'post /connections/{name}/confirm': 'eMSAsa',
  'put /connections/{name}': 'Aa',
  'delete /connections/{name}': 'eMSAsa',
  'get /sessions/{id}/sign-ins': 'eMSAsa',
  'get /agents': 'teMSAsa',
  'get /agents/{name}': 'teMSAsa',
  'post /agents/{name}/visitors': 'gpteMSAsa',
  'post /agents/{name}/runs': 'MSAsa',
  'post /agents/{name}/chat': 'eMSAsa',
  'get /agents/{name}/chat/{id}/stream': 'eMSAsa',
  'get /agents/{name}/chat/{id}/messages': 'eMSAsa',
  'post /agents/{name}/chat/{id}/stop': 'eMSAsa',
  'post /agents/{name}/ag-ui': 'eMSAsa',
  'post /sessions': 'eMSAsa',
  'get /sessions': 'eMSAsa',
  'get /sessions/{id}': 'pteMSAsa',
  'patch /sessions/{id}': 'teMSAsa',
  'delete /sessions/{id}': 'teMSAsa',
  'post /sessions/{id}/token': 'MSAsa',
  'get /sessions/{id}/runs': 'pteMSAsa',
  'get /sessions/{id}/messages': 'pteMSAsa',
  'delete /sessions/{id}/messages': 'MSAsa',
  'get /sessions/{id}/events': 'pteMSAsa',
  'post /sessions/{id}/run': 'pteMSAsa',
  'post /sessions/{id}/handoff': 'SAsa',
  'post /sessions/{id}/replies': 'SAsa',
  'post /sessions/{id}/release': 'SAsa',
  'post /files': 'pteMSAsa',
  'get /files': 'pteMSAsa',
  'get /files/{id}': 'pteMSAsa',
  'delete /files/{id}': 'pteMSAsa',
  'get /runs': 'MSAsa',
  'get /runs/{id}/status': 'pteMSAsa',
  'get /runs/{id}/steps': 'pteMSAsa',
  'get /runs/{id}/stream': 'pteMSAsa',
  'get /runs/{id}/attachments': 'MSAsa',
  'get /runs/{id}/citations/{ref}': 'pteMSAsa',
  'delete /runs/{id}': 'pteMSAsa',
  'post /runs/{id}/approvals/{call_id}': 'teMSAsa',
  'post /runs/{id}/results/{call_id}': 'pteMSAsa',
  'post /callbacks/{id}': 'gpteMSAsa',
  'put /runs/{id}/feedback': 'teMSAsa',
  'get /approvals': 'teMSAsa',
  'get /usage': 'SAsa',
  'get /workflows': 'SA',
  'post /workflows/{name}/runs': 'A',
  'post /schedules': 'Aa',
  'get /schedules': 'Aa',
  'get /schedules/{id}': 'Aa',
  'patch /schedules/{id}': 'Aa',
  'delete /schedules/{id}': 'Aa',
  'get /webhooks/deliveries': 'A',
  'post /webhooks/deliveries/{id}/retry': 'A',
  'get /models': 'MSA',
  'get /tools': 'MSA',
  'get /knowledge': 'SAsa',
  'put /knowledge/{base}/documents/{id}': 'Aa',
  'get /knowledge/{base}/documents': 'SAsa',
  'delete /knowledge/{base}/documents/{id}': 'Aa',
  'get /knowledge/{base}/search': 'SAsa',
  'post /memory': 'eMSAsa',
  'get /memory': 'eMSAsa',
  'get /memory/search': 'eMSAsa',
  'delete /memory/{id}': 'eMSAsa',
  'post /api/v1/auth/register': 'gpteMSAsa',
  'post /api/v1/auth/login': 'gpteMSAsa',
  'post /api/v1/auth/session': 'MSA',
  'get /api/v1/auth/sessions': 'MSAsa',
  'patch /api/v1/auth/session/{id}/name': 'ptMSAsa',
  'delete /api/v1/auth/session/{id}': 'ptMSAsa',
  'post /api/v1/chatbot/chat': 'pt',
  'post /api/v1/chatbot/chat/stream': 'pt',
  'get /api/v1/chatbot/messages': 'pt',
  'delete /api/v1/chatbot/messages': 'p',
  'get /v1/models': 'eMSAsa',
  'get /v1/models/{id}': 'eMSAsa',
  'post /v1/chat/completions': 'eMSAsa',
};

/** What staff may do with an agent's session that is not theirs. Nobody else may do anything with it. */
const OVERSIGHT = [
  'get /sessions/{id}',
  'get /sessions/{id}/runs',
  'get /sessions/{id}/messages',
  'get /sessions/{id}/events',
  'post /sessions/{id}/handoff',
  'post /sessions/{id}/replies',
  'post /sessions/{id}/release',
  'get /runs/{id}/status',
  'get /runs/{id}/steps',
  'get /runs/{id}/stream',
  'get /runs/{id}/attachments',
  'delete /runs/{id}',
  'post /runs/{id}/approvals/{call_id}',
  'put /runs/{id}/feedback',
];

const OF_A_SESSION = /(sessions?|runs|v1\/models)\/\{id\}/;
const OF_A_USER = /(files|memory|api-keys)\/\{id\}/;

const BODIES = {
  run: { message: 'Hi.' },
  name: { name: 'Mine' },
  approvals: { approved: true },
  replies: { text: 'Hi.' },
  results: { result: 1 },
  feedback: { rating: 'up' },
};

async function oneOfEachKind(): Promise<Client[]> {
  const member = await server.newUser();
  const tokens = [
    await member.sessionToken(await member.newSession()),
    await member.sessionToken(await member.newSessionWith('support')),
  ];
  const ofTenant = [await server.newAccount('staff', 'acme'), await server.newAccount('admin', 'acme')];
  return [guest, ...tokens, await server.newEndUser(), member, await server.newAccount('staff'), admin, ...ofTenant];
}

function send(caller: Client, route: string, id: string, body?) {
  const [method, template] = route.split(' ');
  return caller.request(method as Method, template!.replace(/\{\w+\}/g, id), body);
}

describe('every route of the OpenAPI document', () => {
  it('admits just the callers of its row', async () => {
    const { paths } = await guest.get('/openapi.json');
    const routes = Object.keys(paths).flatMap((path) => Object.keys(paths[path]).map((method) => `${method} ${path}`));
    const callers = await oneOfEachKind();
    const admitted = {};
    // Last, since it ends the accounts that it lets in.
    for (const route of routes.sort((a, b) => Number(a === 'delete /auth/me') - Number(b === 'delete /auth/me'))) {
      admitted[route] = '';
      for (const [index, caller] of callers.entries()) {
        // An unknown field stops most changes, but only after the guard.
        const { status } = await send(
          caller,
          route,
          crypto.randomUUID(),
          route.startsWith('get') ? undefined : { unknown: 1 },
        );
        expect(status).toBeLessThan(500);
        if (status !== (caller === guest ? 401 : 403)) admitted[route] += KINDS[index];
      }
    }
    expect(admitted).toEqual(WHO_MAY_CALL);
  });

  it('refuses an unknown parameter, unless it is of another protocol or a probe', async () => {
    const routes = Object.keys(WHO_MAY_CALL).filter(
      (route) => !/v1\/|health|metrics|callback$|\{name\}\/(chat|ag-ui|.*stream)$/.test(route),
    );
    await admin.get('/v1/models?api-version=1');
    for (const route of routes)
      await assertRefused(send(admin, `${route}?dry_run=1`, crypto.randomUUID()), 422, 'dry_run');
  });

  it.each(['plain', 'agent'])("keeps another's %s session from all but those who oversee it", async (kind) => {
    const owner = await server.newUser();
    const session = kind === 'plain' ? await owner.newSession() : await owner.newSessionWith('support');
    const run = await owner.run(session, model.on('Hi.', say('Hello.')));
    const routes = Object.keys(WHO_MAY_CALL).filter((route) => OF_A_SESSION.test(route));
    for (const [index, caller] of (await oneOfEachKind()).entries()) {
      const reached: string[] = [];
      for (const route of routes.filter((route) => WHO_MAY_CALL[route].includes(KINDS[index]))) {
        const id = route.includes(' /runs') ? run.id : session;
        const request = send(caller, route, id, BODIES[route.replace('/{call_id}', '').split('/').at(-1)!]);
        // This stream would never end, so it is given a cursor that is refused once the session is found.
        if (route.endsWith('/events')) request.set('Last-Event-ID', 'none');
        if ((await request).status !== 404) reached.push(route);
      }
      expect(reached).toEqual(kind === 'agent' && 'SA'.includes(KINDS[index]!) ? OVERSIGHT : []);
    }
  });

  it("keeps a member's file, memory and key from everybody else", async () => {
    const owner = await server.newUser();
    const ids = {
      files: (await owner.request('post', '/files').attach('file', Buffer.from('Mine.'), 'a.txt').expect(201)).body.id,
      memory: (await owner.expect(201, 'post', '/memory', { content: 'Keeps bees.' })).id,
      'api-keys': (await owner.expect(201, 'post', '/auth/api-keys', { name: 'Key' })).id,
    };
    const routes = Object.keys(WHO_MAY_CALL).filter((route) => OF_A_USER.test(route));
    const idFor = (route) => ids[OF_A_USER.exec(route)![1]];
    for (const [index, caller] of (await oneOfEachKind()).entries()) {
      for (const route of routes.filter((route) => WHO_MAY_CALL[route].includes(KINDS[index])))
        expect([route, (await send(caller, route, idFor(route))).status]).toEqual([route, index ? 404 : 401]);
    }
    for (const route of routes) expect((await send(owner, route, idFor(route))).status).toBeLessThan(300);
  });

  it("that takes an id is tried above with another's, or else is for staff alone or has no id of ours", () => {
    // A chat's id is the caller's own name for it, and a callback is opened by its key.
    const isAccountedFor = (route) =>
      OF_A_SESSION.test(route) ||
      OF_A_USER.test(route) ||
      /^S?As?a?$/.test(WHO_MAY_CALL[route]) ||
      /\/((agents|connections)\/\{name|callbacks\/\{id)\}/.test(route);
    expect(Object.keys(WHO_MAY_CALL).filter((route) => route.includes('{') && !isAccountedFor(route))).toEqual([]);
  });
});

it('the rule of reach gives the same as a predicate and as SQL', async () => {
  const users = [crypto.randomUUID(), crypto.randomUUID()];
  const roots = users.flatMap((user_id) =>
    [null, 'support'].flatMap((agent) =>
      [{}, { is_hidden: true }, { is_internal: true }].map((flags) => ({
        id: crypto.randomUUID(),
        user_id,
        tenant: agent && user_id === users[1] ? 'acme' : null,
        agent,
        root_session_id: null,
        is_hidden: false,
        is_internal: false,
        ...flags,
      })),
    ),
  );
  const things = [
    ...roots,
    ...roots.map((root) => ({
      ...root,
      id: crypto.randomUUID(),
      root_session_id: root.id,
      agent: root.agent && 'clerk',
      root_agent: root.agent,
    })),
  ];
  const tables = `
    WITH sessions AS (
      SELECT id, user_id, tenant, agent, root_session_id, is_hidden AND root_session_id IS NULL AS is_hidden,
        is_internal AND root_session_id IS NULL AS is_internal
      FROM json_to_recordset($1) AS thing(id uuid, user_id uuid, tenant text, agent text, is_hidden bool, is_internal bool, root_session_id uuid)
    ), runs AS (SELECT id, id AS session_id, user_id, tenant, agent, root_session_id FROM sessions),
    waits AS (SELECT id, id AS run_id, user_id, tenant, agent FROM runs)`;
  const callers = [
    ...['end_user', 'member', 'staff', 'admin'].map((kind) => ({ kind })),
    ...['acme', 'globex'].map((tenant) => ({ kind: 'tenant_staff', tenant })),
    ...['support', 'clerk'].map((agent) => ({ kind: 'end_user', agents: [agent] })),
    ...roots.slice(0, 6).map(({ id, agent }) => ({ kind: agent ? 'agent_session' : 'plain_session', sessionId: id })),
  ].map((caller) => ({ ...caller, userId: users[0] }) as Caller);
  for (const caller of callers) {
    for (const purpose of ['use', 'oversee', 'decide'] as const) {
      const reached = things.filter((thing) => mayReach(caller, { ...thing, session_id: thing.id }, purpose));
      for (const table of ['sessions', 'runs', 'waits'] as const) {
        const parameters = new Parameters();
        parameters.add(JSON.stringify(things));
        const where = reachOf(caller, purpose).map((scope) => scopeSql(scope, table, parameters));
        const sql = `${tables} SELECT id FROM ${table} WHERE ${where.join(' OR ')}`;
        const rows = await server.get(Database).queryUnprepared<{ id: string }>(sql, parameters.values);
        expect(rows.map(({ id }) => id).sort()).toEqual(reached.map(({ id }) => id).sort());
      }
    }
  }
});

it('requests that come together each keep their own caller', async () => {
  const customers = await Promise.all(Array.from({ length: 12 }, () => server.newEndUser()));
  const seen = await Promise.all(customers.map((customer) => customer.get('/auth/me')));
  expect(seen.map(({ end_user }) => end_user)).toEqual(customers.map(({ id }) => id));
});

describe('roles', () => {
  it('make the first account admin, which stays one while it is the last', async () => {
    const { id, role } = await admin.get('/auth/me');
    expect([role, (await (await server.newUser()).get('/auth/me')).role]).toEqual(['admin', 'member']);
    for (const request of [
      admin.request('patch', `/users/${id}`, { role: 'staff' }),
      admin.request('delete', '/auth/me'),
    ])
      expect((await assertRefused(request, 409)).code).toBe('last_admin');
  });

  it('hold at once, for keys too, and never pass to a session token', async () => {
    const staff = await server.newAccount('staff');
    const key = new Client(server, (await staff.expect(201, 'post', '/auth/api-keys', { name: 'Key' })).key);
    await key.get('/end-users');
    await (await staff.sessionToken(await staff.newSession())).expect(403, 'get', '/end-users');
    await admin.expect(200, 'patch', `/users/${(await staff.get('/auth/me')).id}`, { role: 'member' });
    for (const demoted of [staff, key]) await demoted.expect(403, 'get', '/end-users');
  });

  it("can't be given to an end user, who is no account", async () => {
    const { id } = await (await server.newEndUser()).get('/auth/me');
    await admin.expect(404, 'patch', `/users/${id}`, { role: 'admin' });
    await admin.expect(404, 'delete', `/users/${id}`);
    expect((await admin.get('/users')).map(({ role }) => role)).not.toContain('end_user');
  });
});

it('a new password ends the older tokens and tickets, and leaves the keys', async () => {
  const email = newEmail();
  await admin.expect(201, 'post', '/users', { email, password: PASSWORD });
  const me = new Client(server, (await guest.logIn(email)).body.access_token);
  const key = new Client(server, (await me.expect(201, 'post', '/auth/api-keys', { name: 'Key' })).key);
  const session = await me.newSession();
  const browser = await me.sessionToken(session);
  const { stream_url, run_id } = await me.expect(202, 'post', `/sessions/${session}/run`, {
    message: model.on('Hi.', say('Hello.')).message,
  });
  await me.ended(run_id);

  await me.expect(403, 'post', '/auth/password', { old_password: 'not this one', new_password: 'another password' });
  await me.expect(204, 'post', '/auth/password', { old_password: PASSWORD, new_password: 'another password' });
  for (const old of [me, browser]) await old.expect(401, 'get', `/sessions/${session}`);
  await guest.expect(401, 'get', stream_url);
  await guest.logIn(email).expect(401);
  await new Client(server, (await guest.logIn(email, 'another password')).body.access_token).get('/auth/me');
  await (await key.sessionToken(session)).get(`/sessions/${session}`);
});

describe("an end user's token", () => {
  it('from us makes or updates them, and keeps what it does not give', async () => {
    const id = 'zoë/17 %+';
    await server.newEndUser({ name: 'Zoë', attributes: { plan: 'basic', seats: 2 } }, id);
    await server.newEndUser({}, id);
    const customer = await server.newEndUser({ attributes: { plan: 'gold' } }, id);
    expect(await customer.get('/auth/me')).toMatchObject({ role: 'end_user', end_user: id, email: null });
    const stored = await admin.get(`/end-users/${encodeURIComponent(id)}`);
    expect(stored).toEqual({ id, name: 'Zoë', attributes: { plan: 'gold' }, created_at: expect.any(String) });
  });

  it.each([
    ['x'.repeat(256), {}, 'id'],
    ['a%00', {}, 'id'],
    ['a', { atributes: {} }, 'atributes'],
    ['a', { attributes: { teams: ['red'] } }, 'attributes'],
    ['a', { attributes: { note: 'x'.repeat(8000) } }, 'attributes'],
    ['a', { expires_in: 0 }, 'expires_in'],
  ])('is refused for bad input: %#', async (id, body, field) => {
    await assertRefused(admin.request('post', `/end-users/${id}/token`, body), 422, field);
  });

  it("from the team's sign-in counts if a published key signed it for us, and a new key is picked up", async () => {
    const [key, next] = [signingKey(), signingKey()];
    const as = async (token) => new Client(server, await token);
    outside.on('GET /jwks', () => ({ status: 500 }));
    await (await as(key.sign({ sub: 'ada' }))).expect(503, 'get', '/auth/me');
    outside.on('GET /jwks', () => ({ body: { keys: [key.published] } }));

    await server.newEndUser({ attributes: { seats: 2 } }, '42');
    for (const [claims, attributes] of [
      [
        { plan: 'gold', teams: ['red'], role: 'admin' },
        { seats: 2, plan: 'gold' },
      ],
      [{}, { seats: 2 }],
    ]) {
      expect(await (await as(key.sign({ sub: 42, ...claims }))).get('/auth/me')).toMatchObject({
        role: 'end_user',
        end_user: '42',
      });
      expect((await admin.get('/end-users/42')).attributes).toEqual(attributes);
    }

    const symmetric = new SignJWT({ sub: 'ada', iss: 'shop', aud: 'agents', exp: 2e9 })
      .setProtectedHeader({ alg: 'HS256', kid: key.published.kid })
      .sign(Buffer.from(JSON.stringify(key.published)));
    const faults = [{ iss: 'other' }, { aud: 'other' }, { exp: undefined }, { exp: 1 }, { sub: '' }];
    for (const token of [
      symmetric,
      next.sign({ sub: 'ada' }),
      ...faults.map((fault) => key.sign({ sub: 'ada', ...fault })),
    ])
      await (await as(token)).expect(401, 'get', '/auth/me');

    outside.on('GET /jwks', () => ({ body: { keys: [next.published] } }));
    const later = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 6000);
    await (await as(next.sign({ sub: 'ada' }))).get('/auth/me').finally(() => later.mockRestore());
  });

  it("from the team's sign-in may name its audience elsewhere, nest its claims, and need others", async () => {
    moreOfSignIn = {
      audienceClaim: 'client_id',
      requiredClaims: { is_anonymous: false },
      attributeClaims: ['app_metadata.plan'],
      privateClaims: ['https://shop.example/limits'],
    };
    await server.restart();
    const key = signingKey();
    outside.on('GET /jwks', () => ({ body: { keys: [key.published] } }));
    const kept = { 'https://shop.example/limits': { refund: 5 } };
    const claims = {
      sub: 'cognito',
      aud: undefined,
      client_id: 'agents',
      is_anonymous: false,
      app_metadata: { plan: 'gold' },
      ...kept,
    };
    const as = async (changes) => new Client(server, await key.sign({ ...claims, ...changes }));
    await (await as({})).get('/auth/me');
    expect((await admin.get('/end-users/cognito/export')).end_user).toMatchObject({
      attributes: { 'app_metadata.plan': 'gold' },
      private: kept,
    });
    for (const fault of [{ client_id: 'other', aud: 'agents' }, { is_anonymous: true }, { is_anonymous: undefined }])
      await (await as(fault)).expect(401, 'get', '/auth/me');
  });
});
