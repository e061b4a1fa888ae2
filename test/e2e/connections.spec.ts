import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HttpAgent } from '@ag-ui/client';
import { describe, expect, it, jest } from '@jest/globals';
import { z } from 'zod';
import { CodeDocument, loadConfig } from '#config';
import { Database } from '#database';
import { ChatPage } from '../support/chat-page.js';
import { Client } from '../support/client.js';
import { callTool, say } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { confirmationFrom, visitProvider } from '../support/tracker.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';
import { useTracker } from '../support/use-tracker.js';

const { tracker, settings, signIn } = await useTracker();
const http = (connection: string, more = {}) => ({
  description: 'Acts.',
  url: `${tracker.url}/api/issues`,
  connection,
  ...more,
});
let sentByCode = 0;
const server = useServer({
  settings: { ...settings, ALLOWED_ORIGINS: 'https://shop.example,*' },
  codeConfig: ({ folder }) => {
    const paths = { '/api/issues': { post: { operationId: 'file', responses: {} } } };
    writeFileSync(join(folder, 'api.json'), JSON.stringify({ openapi: '3.0.0', paths }));
    return {
      connections: {
        tracker: tracker.connection(),
        company: tracker.connection('tenant'),
        returning: { ...tracker.connection(), returnUrl: 'https://shop.example/back' },
        found: { per: 'user' },
        misled: { per: 'user' },
        stored: { per: 'user' },
      },
      httpTools: {
        open: http('tracker'),
        guarded: http('tracker', { approval: true }),
        shared: http('company'),
        kept: http('stored'),
      },
      codeTools: [
        {
          name: 'twice',
          description: 'Makes two requests.',
          parameters: z.object({}),
          connection: 'tracker',
          run: () => Promise.reject(Object.assign(new Error(`No. ${++sentByCode}`), { status: 401 })),
        },
      ],
      openapi: { api: { spec: 'api.json', baseUrl: tracker.url, connection: 'tracker' } },
      mcpServers: {
        jira: { url: `${tracker.url}/mcp`, connection: 'found' },
        other: { url: `${tracker.url}/mcp`, connection: 'misled' },
      },
      tools: { jira__purge: { approval: true, approver: 'user' } },
      workflows: [{ name: 'comment', run: (_, flow) => flow.tool('say', 'jira__comment', { text: 'Hi' }) }],
      agents: {
        desk: {
          public: true,
          visitors: true,
          dailyTokens: 1e6,
          tools: ['open', 'guarded', 'shared', 'kept', 'twice', 'api__*'],
        },
        planner: { public: true, tools: ['jira__*'] },
        boss: { public: true, agents: ['desk'] },
      },
    };
  },
});
const { user: admin, model, guest } = server;

let asked = 0;
const scriptOf = (...tools: string[]) =>
  model.on(`Go ${++asked}.`, ...tools.map((tool) => callTool(tool)), say('Done.'));
const start = async (user: Client, tool = 'open', agent = 'desk') =>
  user.submit(await user.newSessionWith(agent), scriptOf(tool));
const resultOf = async (user: Client, tool = 'open') => (await admin.ended(await start(user, tool))).results[0];
const accounts = () => tracker.effects.map(({ account }) => account);
const isConnected = async (user: Client, connection = 'tracker') =>
  (await user.get('/connections')).find(({ name }) => name === connection).connected;

async function connected(name = 'ada') {
  const user = await server.newEndUser();
  await signIn(user, name);
  return user;
}

describe('a call with no credential', () => {
  it("waits for a day, and one sign-in starts each of that user's calls once", async () => {
    const [ada, bob] = [await server.newEndUser(), await server.newEndUser()];
    const runs = [await start(ada), await start(ada, 'api__file'), await start(bob)];
    const [[waiting]] = await Promise.all(runs.map((id) => admin.waiting(id)));
    expect(Date.parse(waiting.expires_at) - Date.now()).toBeGreaterThan(86_000_000);
    const [shown] = await ada.waiting(runs[0]!);
    expect(shown).toEqual({
      call_id: waiting.call_id,
      name: 'open',
      for: 'sign_in',
      connection: 'tracker',
      url: waiting.url,
    });
    expect(new URL(shown.url).searchParams.get('code_challenge_method')).toBe('S256');

    await signIn(ada, 'ada', 'tracker', shown.url);
    expect((await admin.ended(runs[0]!)).types.slice(1, 5)).toEqual([
      'tool_call',
      'waiting',
      'signed_in',
      'tool_result',
    ]);
    await admin.ended(runs[1]!);
    expect([accounts(), await bob.statusOf(runs[2]!), await isConnected(ada)]).toEqual([
      ['ada', 'ada'],
      'waiting',
      true,
    ]);
    // A later test moves the clock on by a day, which the embedded database would take for this wait's end.
    await bob.expect(204, 'delete', `/runs/${runs[2]}`);
  });

  it('has not acted if its run is cancelled, or its day is up', async () => {
    const ada = await server.newEndUser();
    const [cancelled, late] = [await start(ada), await start(ada)];
    for (const id of [cancelled, late]) await ada.waiting(id);
    await ada.expect(204, 'delete', `/runs/${cancelled}`);
    await server.get(Database).query('UPDATE waits SET expires_at = now() WHERE run_id = $1', [late]);
    expect((await admin.ended(cancelled, 'cancelled')).results).toMatchObject([
      { error: 'cancelled', outcome: 'none' },
    ]);
    expect((await admin.ended(late)).results).toMatchObject([{ error: 'timeout', outcome: 'none' }]);
  });

  it('keeps its approval', async () => {
    const ada = await server.newEndUser();
    const runId = await start(ada, 'guarded');
    await admin.expect(204, 'post', await admin.parked(runId), { approved: true });
    await ada.waiting(runId);
    await signIn(ada, 'ada');
    expect([(await admin.ended(runId)).errors, accounts()]).toEqual([[null], ['ada']]);
  });

  it("of a child is listed for its conversation, and ends a program's wait", async () => {
    const { message } = scriptOf('open');
    const script = model.on('Delegate.', callTool('agent__desk', { message }), say('Done.'));
    const run = await admin.expect(200, 'post', '/agents/boss/runs', { message: script.message, end_user: 'carol' });
    const carol = await server.newEndUser({}, 'carol');
    const [{ url }] = await carol.get(`/sessions/${run.session_id}/sign-ins`);
    await signIn(carol, 'carol', 'tracker', url);
    await admin.ended(run.run_id);
    expect([run.status, accounts()]).toEqual(['waiting', ['carol']]);
  });

  it("fails for a visitor, for a tenant's connection, and where there is no sign-in", async () => {
    const visitor = new Client(server, (await guest.expect(201, 'post', '/agents/desk/visitors')).access_token);
    const user = await server.newEndUser({ tenant: 'bare' });
    for (const result of [
      await resultOf(visitor),
      await resultOf(user, 'shared'),
      await resultOf(user, 'kept'),
      await resultOf(admin, 'shared'),
    ])
      expect(result).toMatchObject({
        error: 'failed',
        outcome: 'none',
        result: expect.stringContaining('is not connected'),
      });
    await visitor.expect(403, 'post', '/connections/tracker/start');
  });

  it('is told in useChat, in AG-UI and on /v1', async () => {
    const ada = await server.newEndUser();
    const page = new ChatPage(server, ada, { agent: 'desk', id: 'chat' });
    const said = page.say(scriptOf('open'));
    const part = await until('the part', () => page.messages.at(-1)?.parts.find(({ type }) => type === 'data-sign-in'));
    expect(part.data).toMatchObject({ connection: 'tracker', url: expect.stringContaining(tracker.url) });

    const thread = new HttpAgent({
      url: `${server.url}/agents/desk/ag-ui`,
      headers: { authorization: `Bearer ${ada.token}` },
    });
    thread.addMessage({ id: 'first', role: 'user', content: scriptOf('open').message });
    let custom;
    const ran = thread.runAgent({}, { onCustomEvent: ({ event }) => void (custom = event) });
    expect(await until('the event', () => custom)).toMatchObject({ name: 'sign_in', value: { connection: 'tracker' } });

    const messages = [{ role: 'user', content: scriptOf('open').message }];
    const { code, details } = await assertRefused(
      ada.request('post', '/v1/chat/completions', { model: 'desk', messages }),
      409,
    );
    expect(code).toBe('needs_sign_in');

    await signIn(ada, 'ada', 'tracker', details.url);
    await Promise.all([said, ran, admin.ended(details.run_id)]);
    expect([page.texts.at(-1), accounts()]).toEqual(['Done.', ['ada', 'ada', 'ada']]);
  });
});

describe('a sign-in', () => {
  const linkFor = async (user: Client, name = 'tracker', body?) =>
    (await user.expect(200, 'post', `/connections/${name}/start`, body)).url;

  it("connects nothing until its own user confirms it, once, so a link that is passed on is nobody's gain", async () => {
    const [mallory, victim] = [await server.newEndUser(), await server.newEndUser()];
    const confirmation = await confirmationFrom(await linkFor(mallory), 'victim');
    const confirm = (user: Client, name = 'tracker') =>
      user.request('post', `/connections/${name}/confirm`, { confirmation });
    await assertRefused(confirm(victim), 422);
    await assertRefused(confirm(mallory, 'returning'), 422);
    expect([await isConnected(mallory), await isConnected(victim)]).toEqual([false, false]);
    await confirm(mallory).expect(204);
    expect((await assertRefused(confirm(mallory), 422)).message).toContain('Sign in again');
  });

  it('is handed only to origins that are listed by name, or to the returnUrl', async () => {
    const ada = await server.newEndUser();
    const [, origins] = /data-origins="([^"]+)"/.exec(await (await visitProvider(await linkFor(ada), 'ada')).text())!;
    expect(JSON.parse(origins!.replaceAll('&quot;', '"'))).toEqual([server.url, 'https://shop.example']);
    const { headers } = await visitProvider(await linkFor(ada, 'returning'), 'ada');
    const [address, confirmation] = headers.get('location')!.split('#confirmation=');
    expect(address).toBe('https://shop.example/back');
    await ada.expect(204, 'post', '/connections/returning/confirm', { confirmation });
    await confirmationFrom(await linkFor(ada, 'returning', { popup: true }), 'ada');
  });

  it('that is denied, or meets an outage, says so and can be tried again', async () => {
    const ada = await server.newEndUser();
    const link = await linkFor(ada);
    expect(await (await visitProvider(link)).text()).toMatch(/was not allowed.*Try again/);
    tracker.isDown = true;
    const page = await (await visitProvider(link, 'ada')).text();
    expect(page).toContain('is not working');
    tracker.isDown = false;
    await signIn(ada, 'ada', 'tracker', /href="([^"]+)"/.exec(page)![1]!.replaceAll('&amp;', '&'));
  });

  it('with a link that has expired, or was altered, says so', async () => {
    const state = new URL(await linkFor(await server.newEndUser())).searchParams.get('state');
    const later = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 86_401_000);
    const expired = await guest
      .request('get', `/connections/callback?code=1&state=${state}`)
      .then((response) => response)
      .finally(() => later.mockRestore());
    for (const { status, text } of [
      expired,
      await guest.request('get', `/connections/callback?code=1&state=x${state}`),
    ])
      expect([status, text]).toEqual([400, expect.stringMatching(/has expired.*ask again/)]);
  });
});

describe('a token', () => {
  it('that gets a 401 is renewed once for all the calls that meet it, and each is sent again', async () => {
    const ada = await connected();
    for (const round of [1, 2]) {
      await tracker.revoke();
      const results = await Promise.all([1, 2, 3, 4].map(() => resultOf(ada)));
      expect(results.map(({ error }) => error)).toEqual([null, null, null, null]);
      expect([tracker.renewals, tracker.refusals, tracker.effects.length]).toEqual([round, 0, 4 * round]);
    }
  });

  it('that is about to expire is renewed first, and still serves if the provider is down', async () => {
    tracker.tokenSeconds = 9;
    const ada = await connected();
    await resultOf(ada);
    tracker.isDown = true;
    expect([(await resultOf(ada)).error, tracker.renewals]).toEqual([null, 1]);
  });

  it('is kept through an outage, and only a refused renewal asks for a new sign-in', async () => {
    const ada = await connected();
    await tracker.revoke({ grants: true });
    tracker.isDown = true;
    expect([await resultOf(ada), await isConnected(ada)]).toMatchObject([{ error: 'failed', outcome: 'none' }, true]);
    tracker.isDown = false;
    const runId = await start(ada);
    await ada.waiting(runId);
    await signIn(ada, 'ada');
    expect([(await admin.ended(runId)).errors, accounts()]).toEqual([[null], ['ada']]);
  });

  it('that a tool in code has had refused is renewed, but the tool, which may have acted, is not run again', async () => {
    expect(await resultOf(await connected(), 'twice')).toMatchObject({ error: 'failed', outcome: 'unknown' });
    expect([sentByCode, tracker.renewals]).toEqual([1, 1]);
  });

  it("that can't be renewed does not hide that a tool in code may have acted", async () => {
    const ada = await connected();
    tracker.isDown = true;
    expect(await resultOf(ada, 'twice')).toMatchObject({ error: 'failed', outcome: 'unknown' });
  });

  it('can be stored by an admin, outlasts a 401 that nothing can mend, and is removed by its user', async () => {
    await connected('dora');
    const body = { end_user: 'dora', tenant: 'acme', access_token: tracker.tokens.at(-2) };
    await admin.expect(204, 'put', '/connections/stored', body);
    const [dora, namesake] = [await server.newEndUser({ tenant: 'acme' }, 'dora'), await server.newEndUser({}, 'dora')];
    expect([(await resultOf(dora, 'kept')).error, accounts(), await isConnected(namesake, 'stored')]).toEqual([
      null,
      ['dora'],
      false,
    ]);
    await tracker.revoke();
    expect([(await resultOf(dora, 'kept')).error, await isConnected(dora, 'stored')]).toEqual(['failed', true]);
    await namesake.expect(403, 'delete', '/connections/stored?end_user=dora&tenant=acme');
    await dora.expect(204, 'delete', '/connections/stored');
    expect(await isConnected(dora, 'stored')).toBe(false);
    for (const fault of [{ access_token: 'a\nb' }, { expires_at: 'soon' }])
      await assertRefused(
        admin.request('put', '/connections/stored', { ...body, ...fault }),
        422,
        Object.keys(fault)[0],
      );
  });

  it("of a tenant's is made and removed only by its admins, and erased with it", async () => {
    const [boss, staff] = [await server.newAccount('admin', 'globex'), await server.newAccount('staff', 'globex')];
    const [user, outsider] = [
      await server.newEndUser({ tenant: 'globex' }),
      await server.newEndUser({ tenant: 'acme' }),
    ];
    await signIn(boss, 'globex', 'company');
    for (const other of [staff, user]) {
      await other.expect(403, 'post', '/connections/company/start');
      await other.expect(403, 'delete', '/connections/company');
    }
    await boss.expect(403, 'put', '/connections/company', { tenant: 'acme', access_token: 'token' });
    const results = [await resultOf(user, 'shared'), await resultOf(outsider, 'shared')];
    expect([results.map(({ error }) => error), accounts()]).toEqual([[null, 'failed'], ['globex']]);
    await admin.expect(204, 'delete', '/tenants/globex');
    expect(await isConnected(await server.newEndUser({ tenant: 'globex' }), 'company')).toBe(false);
  });
});

describe("an MCP server's tools", () => {
  const offered = (request) => ['sign_in', 'comment', 'purge'].filter((name) => request.schemaOf(`jira__${name}`));

  it('stand as one until their user has signed in where the server says, and are then listed for that user', async () => {
    for (const [name, tools] of Object.entries({ ada: ['comment'], boss: ['comment', 'purge'] })) {
      const user = await server.newEndUser();
      const session = await user.newSessionWith('planner');
      const script = model.on(
        `Comment, ${name}.`,
        callTool('jira__sign_in'),
        callTool('jira__comment', { text: 'Hi' }),
        say('Done.'),
      );
      const runId = await user.submit(session, script);
      const [{ url }] = await user.waiting(runId);
      expect(new URL(url).searchParams.get('resource')).toBe(`${tracker.url}/mcp`);
      await signIn(user, name, 'found', url);
      expect((await admin.ended(runId)).errors).toEqual([null, null]);
      const next = model.on(`Again, ${name}.`, callTool('jira__comment', { text: 'Hi' }), say('Done.'));
      await tracker.revoke();
      await admin.ended(await user.submit(session, next));
      expect([offered(script.requests[0]), offered(next.requests[0])]).toEqual([['sign_in'], tools]);
    }
    expect([accounts(), tracker.renewals]).toEqual([['ada', 'ada', 'boss', 'boss'], 2]);
  });

  it("make a workflow's call wait for the sign-in", async () => {
    const user = await server.newEndUser();
    const { run_id } = await admin.expect(202, 'post', '/workflows/comment/runs', { end_user: user.id });
    expect(await admin.waiting(run_id)).toMatchObject([{ for: 'sign_in', connection: 'found' }]);
    await signIn(user, 'ada', 'found');
    expect([(await admin.ended(run_id)).errors, accounts()]).toEqual([[null], ['ada']]);
  });

  it("keep the config's policies", async () => {
    const user = await server.newEndUser();
    await signIn(user, 'boss', 'found');
    const script = model.on('Purge.', callTool('jira__purge', { text: 'all' }), say('Done.'));
    const runId = await user.submit(await user.newSessionWith('planner'), script);
    const address = await admin.parked(runId);
    expect(accounts()).toEqual([]);
    await user.expect(204, 'post', address, { approved: true });
    await admin.ended(runId);
    expect(accounts()).toEqual(['boss']);
  });

  it('never lead to an address that is neither HTTPS nor their own', async () => {
    tracker.issuer = server.outside.url;
    const { message } = await assertRefused(
      (await server.newEndUser()).request('post', '/connections/misled/start'),
      503,
    );
    expect([message, server.outside.requests]).toEqual([expect.stringContaining('neither HTTPS'), []]);
  });
});

describe('the key', () => {
  it.each([
    [{ ENCRYPTION_KEY: undefined }, {}, 'ENCRYPTION_KEY'],
    [{ ENCRYPTION_KEY: 'short' }, {}, 'ENCRYPTION_KEY'],
    [{ PUBLIC_URL: undefined }, {}, 'PUBLIC_URL'],
    [{}, { httpTools: { open: http('trakcer') } }, 'httpTools.open.connection'],
    [{}, { agents: { get_run: {} } }, 'agents.get_run'],
  ])('and the rest of the config are checked at the start: %j %#', (changes, more, cause) => {
    const document = new CodeDocument('agentcore.config.ts', {
      connections: { tracker: tracker.connection() },
      ...more,
    });
    expect(() => loadConfig(server.sandbox.settings({ ...settings, ...changes }), document)).toThrow(cause);
  });

  it('loses nothing when it is changed, and can be rotated', async () => {
    const ada = await connected();
    const ENCRYPTION_KEY = 'the second key, of 32 characters or more';
    await server.restart({ ENCRYPTION_KEY, LOG_LEVEL: 'silent' });
    expect(await resultOf(ada)).toMatchObject({ error: 'failed', result: expect.stringContaining('ENCRYPTION_KEY') });
    await server.restart({ ENCRYPTION_KEY, PREVIOUS_ENCRYPTION_KEY: settings.ENCRYPTION_KEY });
    const keys = () => server.get(Database).query('SELECT DISTINCT key_id FROM credentials');
    await signIn(await server.newEndUser(), 'new');
    await until('one key', async () => (await keys()).length === 1);
    await server.restart({ ENCRYPTION_KEY });
    expect([(await resultOf(ada)).error, accounts()]).toEqual([null, ['ada']]);
  });
});
