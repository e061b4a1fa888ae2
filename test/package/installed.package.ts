import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, jest, test } from '@jest/globals';
import { jwtVerify } from 'jose';
import { Client, PASSWORD } from '../support/client.js';
import { agentcore } from '../support/command.js';
import { Gate } from '../support/gate.js';
import { callTool, say } from '../support/model/index.js';
import { CHAT_MODEL, EMBEDDED, OFFLINE } from '../support/sandbox.js';
import { query, STORES_BIN } from '../support/stores/index.js';
import { until } from '../support/until.js';
import { useSandbox } from '../support/use-sandbox.js';
import { install, INSTALL_MS, run, useInstalled } from './use-installed.js';

jest.setTimeout(240_000);

const sandbox = useSandbox();
const { model } = sandbox;
const { root, newProject } = useInstalled(sandbox);

const AGENTCORE = 'node_modules/agentcore/dist/apps/cli/src/main.js';
const TSC = 'node_modules/typescript/bin/tsc';
const STRICT = { target: 'es2023', strict: true, skipLibCheck: true, types: ['node'] };
const JWT_SECRET = 'the secret with which the host signs its own tokens';
const calling = (tool, args = {}) => model.on('Go.', callTool(tool, args), say('Done.'));

test.each([
  ['nodenext', 'nodenext'],
  ['preserve', 'bundler'],
])("a user's project compiles under %s and %s, and its mistakes don't", async (module, moduleResolution) => {
  const project = newProject('module', 'examples/config-project');
  project.write('tsconfig.json', { compilerOptions: { ...STRICT, module, moduleResolution, noEmit: true } });
  project.write(
    'uses.ts',
    `import { createServer } from 'node:http';
    import { createAgentCore, defineConfig, defineTool, z } from 'agentcore';
    import { AgentCore } from 'agentcore/client';
    import { say, testAgent } from 'agentcore/testing';
    import config from './agentcore.config.js';
    createServer((await createAgentCore({ config })).handler);
    const tool = { name: 'a', description: 'A.', parameters: z.object({ count: z.number() }) };
    defineTool({ ...tool, bind: { count: 'end_user.attributes.seats' }, run: ({ count }, { endUser }) => [count.toFixed(), endUser?.id] });
    // @ts-expect-error
    defineTool({ ...tool, run: ({ cuont }) => cuont });
    // @ts-expect-error
    defineTool({ ...tool, bind: { cuont: 'end_user.id' }, run: () => '' });
    // @ts-expect-error
    defineConfig({ agents: { a: { pubilc: true } } });
    // @ts-expect-error
    defineConfig({ mcpServers: { a: { command: 'a', aproval: true } } });
    defineConfig({ openapi: { shop: { spec: 'shop.yaml', headers: { a: 'b' }, operations: ['getOrder'], timeout: 5 } } });
    // @ts-expect-error
    defineConfig({ openapi: { shop: { spec: 'shop.yaml', baseURL: '' } } });
    const refund = defineTool({ ...tool, approval: async ({ count }, { endUser }) => count > endUser?.private.limit, run: (_, { files, progress }) => progress(String(files.list())) });
    // @ts-expect-error
    defineTool({ ...tool, approval: ({ cuont }) => cuont > 1, run: () => '' });
    defineConfig({
      redact: ['card_numbers', (text) => text.trim()],
      codeTools: [refund],
      agents: { a: { prompt: ({ context }) => context.page, hooks: {
        message: async ({ text }) => (text.includes('a') ? { reply: 'No.' } : undefined),
        prepare: ({ endUser }) => (endUser?.private.blocked ? { tools: ['a'], settings: { temperature: 0 } } : undefined),
        call: ({ name }, { runId }) => { if (name === runId) return { refuse: 'No.' }; },
        result: ({ result }) => ({ result: result.trim() }),
        reply: () => {},
      } } },
    });
    // @ts-expect-error
    defineConfig({ agents: { a: { hooks: { mesage: () => undefined } } } });
    // @ts-expect-error
    defineConfig({ agents: { a: { hooks: { message: ({ txet }) => txet } } } });
    // @ts-expect-error
    defineConfig({ agents: { a: { hooks: { message: () => ({ rpely: 'No.' }) } } } });
    // @ts-expect-error
    defineConfig({ agents: { a: { hooks: { reply: async ({ text }) => (text ? { rerty: 'No.' } : undefined) } } } });
    // @ts-expect-error
    defineConfig({ agents: { a: { hooks: { prepare: () => ({ tools: [], vairant: 'b' }) } } } });
    const { output } = await (await createAgentCore({ config })).run('a', { message: '', schema: z.object({ count: z.number() }) });
    output?.count.toFixed();
    // @ts-expect-error
    output?.cuont;
    (await (await testAgent(config, 'a', { model: [say('')], tools: { a: ({ count }) => count } })).send('')).calls[0]?.result?.trim();
    const client = new AgentCore({ url: '', token: '' });
    for await (const frame of client.runs.stream('')) if (frame.event === 'content_delta') frame.data.delta.trim();
    // @ts-expect-error
    await client.runs.create('', { mesage: '' });`,
  );
  expect(await project.node(TSC)).toBe('');
});

test('init and dev lead to a chat with a tool, with no key; edits follow, and a broken one changes nothing', async () => {
  const project = newProject('commonjs');
  await project.node(AGENTCORE, 'init');
  const { child, guest: user } = await project.start([AGENTCORE, 'dev'], '', OFFLINE);
  await user.register();
  const ask = async () => (await user.run(await user.newSessionWith('support'), 'Find order A-1001.')).run.final_answer;
  const edit = async (file, from, to, outcome) => {
    const seen = child.stderr.length;
    project.edit(file, from, to);
    await child.until(`the edit of ${file}`, () => outcome.test(child.stderr.slice(seen)));
  };
  expect(await ask()).toContain('shipped');

  await edit('tools/orders.ts', 'shipped', 'delivered', /Reloaded/);
  await until('the new code to answer', async () => (await ask().catch(() => '')).includes('delivered'));
  await edit(
    'tools/orders.ts',
    'new Map',
    'new Mpa',
    /tools\/orders.ts, line 2: Mpa is not defined[^]*last good server/,
  );
  await edit('tools/orders.ts', 'new Mpa', 'new Map', /Reloaded/);
  await edit(
    'agentcore.config.ts',
    "['find_order']",
    "['fnid_order']",
    /agentcore.config.ts, line 16: .*fnid_order[^]*last good server/,
  );
  expect(await ask()).toContain('delivered');
  expect(await project.node(AGENTCORE, 'init')).toMatch(/nothing was written/);
  expect(await child.stop('SIGINT')).toEqual({ code: 0, signal: null });
  expect(existsSync(join(project.folder, '.data/server.json'))).toBe(false);
});

test.each([
  ['node:test', ['--test', '--test-reporter=tap']],
  ['vitest', ['node_modules/vitest/vitest.mjs', 'run']],
  ['@jest/globals', ['--experimental-vm-modules', 'node_modules/jest/bin/jest.js']],
])('the test that init writes passes with %s, and leaves nothing open', async (runner, command) => {
  const project = newProject('module');
  await project.node(AGENTCORE, 'init');
  project.edit('support.test.mjs', 'node:test', runner);
  await project.node(...command);
  project.edit('support.test.mjs', '/shipped/', '/lost/');
  await expect(project.node(...command)).rejects.toThrow('lost');
});

test("a host's own code runs agents and makes tokens, with only the settings that it gave", async () => {
  const project = newProject('module', 'test/package/hosts');
  project.write('.env', 'CHAT_MODEL=from-the-file\nMAX_ITERATIONS=none');
  const script = model.on('When?', say('{"at":"2026-03-01T00:00:00Z"}'));
  const { OPENAI_BASE_URL, OPENAI_API_KEY } = sandbox.settings();
  const printed = await project.node(
    'calls.mjs',
    JSON.stringify({ OPENAI_BASE_URL, OPENAI_API_KEY, LOG_LEVEL: 'error', CHAT_MODEL }),
  );
  expect(JSON.parse(printed)).toEqual({
    status: 'completed',
    year: 2026,
    isSameRun: true,
    workflow: ['runId', 'sessionId'],
    token: 'bearer',
    refusals: ['not_found', 'invalid_request'],
  });
  expect(script.requests.map(({ system }) => system)).toEqual([expect.stringContaining('For Hearth.')]);
});

test('an edit of a prompt loses no run, and tools read .env', async () => {
  const project = newProject('module', 'examples/config-project');
  project.write('.env', 'SHOP_STATE=lost');
  project.edit('tools/orders.ts', "'shipped'", 'process.env.SHOP_STATE');
  const { child, guest: user } = await project.start([AGENTCORE, 'dev']);
  await user.register();
  const gate = new Gate();
  const script = model.on('Go.', callTool('find_order', { id: 'A-1001' }), () => say('Done.', { pause: { gate } }));
  const id = await user.submit(await user.newSessionWith('support'), script);
  await gate.reached();
  project.edit('prompts/support.md', 'small shop', 'large shop');
  await gate.reached(2);
  gate.open();
  const trace = await user.ended(id);
  expect([trace.results[0].result, trace.types]).toEqual([
    expect.stringContaining('lost'),
    expect.arrayContaining(['run_resumed']),
  ]);
  expect((await user.get('/agents/support')).prompt).toContain('large shop');
  await child.stop('SIGINT');
});

test('a config in code makes tools of an OpenAPI file, and dev follows its edits', async () => {
  const project = newProject('module', 'examples/config-project');
  project.write('shop.yaml', 'openapi: 3.1.0\npaths: { /orders: { get: { operationId: listOrders } } }');
  const shop = { spec: 'shop.yaml', baseUrl: sandbox.outside.url };
  project.write('agentcore.config.ts', `export default ${JSON.stringify({ openapi: { shop } })};`);
  const { child, guest: user } = await project.start([AGENTCORE, 'dev']);
  await user.register();
  const has = async (tool) => (await user.get('/tools').catch(() => [])).some(({ name }) => name === tool);
  expect(await has('shop__listOrders')).toBe(true);

  project.edit('shop.yaml', '3.1.0', '4.0.0');
  await child.until('the broken edit', () => /openapi.shop.spec: .*not an OpenAPI[^]*last good/.test(child.stderr));
  project.write('shop.yaml', 'openapi: 3.1.0\npaths: { /orders: { get: { operationId: findOrders } } }');
  await child.until('the good edit', () => child.stderr.includes('Reloaded'));
  await until('the new tool', () => has('shop__findOrders'));
  await child.stop('SIGINT');
});

test.each(['express', 'express with parsers', 'express with raw bodies', 'node:http', 'next', 'fastify'])(
  'two servers in %s keep apart, patch nothing, and leave nothing open',
  async (HOST_KIND) => {
    const project = newProject('module', 'test/package/hosts');
    const { child, origin } = await project.start(['plain.mjs'], '/one', {
      HOST_KIND,
      JWT_SECRET,
      ALLOW_REGISTRATION: 'true',
    });
    for (const name of ['one', 'two']) {
      const user = await new Client({ url: `${origin}/${name}` }).register({ email: 'ada@example.com' });
      const accepted = await user.expect(202, 'post', `/sessions/${await user.newSession(['whoami'])}/run`, {
        message: calling('whoami').message,
      });
      expect(accepted.stream_url).toMatch(new RegExp(`/${name}/runs/`));
      expect((await user.ended(accepted.run_id)).results[0].result).toBe(name);
      await expect(jwtVerify(user.token!, Buffer.from(JWT_SECRET))).rejects.toThrow('signature verification failed');

      const body = new FormData();
      body.set('file', new Blob(['Keeps bees.']), 'notes.txt');
      const headers = { authorization: `Bearer ${user.token}` };
      const upload = await fetch(`${origin}/${name}/files`, { method: 'POST', headers, body });
      expect(await upload.json()).toMatchObject({ name: 'notes.txt', size: 11 });
    }
    await child.stop('SIGUSR2');
    expect(child.stdout).toContain('Ended with 503, and changed: []');
    expect(child.output).not.toContain('[Nest]');
  },
);

test.each(['commonjs', 'module'] as const)(
  "the Nest example's provider is a tool, and its guard its own, as %s",
  async (type) => {
    const project = newProject(type, 'examples/nest-host');
    const decorators = { experimentalDecorators: true, emitDecoratorMetadata: true };
    project.write('tsconfig.json', { compilerOptions: { ...STRICT, ...decorators, module: 'nodenext' } });
    await project.node(TSC);
    const { origin, guest: admin } = await project.start(['main.js'], '/agent');
    await admin.expect(403, 'post', '/auth/register', { email: 'eve@example.com', password: PASSWORD });
    await admin.expect(401, 'get', '/metrics');
    const settings = { ...EMBEDDED, DATA_DIR: join(project.folder, '.data') };
    await agentcore(sandbox, ['user', 'create', 'ada@example.com'], { settings, stdin: `${PASSWORD}\n` });
    admin.token = (await admin.logIn('ada@example.com').expect(200)).body.access_token;
    const { access_token } = await admin.expect(201, 'post', '/end-users/customer-17/token');
    const customer = new Client({ url: `${origin}/agent` }, access_token);
    const id = await customer.submit(await customer.newSessionWith('support'), calling('find_plan'));
    expect((await admin.ended(id)).results[0].result).toBe('gold');
    expect((await fetch(`${origin}/plans`)).status).toBe(403);
    expect(await (await fetch(`${origin}/plans`, { headers: { 'x-shop-key': 'example' } })).json()).toEqual(['gold']);
  },
);

(STORES_BIN ? test : test.skip)("a Nest host's tables, queue, strategy, filter and logger stay its own", async () => {
  const stores = { DATABASE_URL: sandbox.databaseUrl, REDIS_URL: sandbox.redis!.url, DATABASE_SCHEMA: 'agents' };
  const {
    child,
    origin,
    guest: user,
  } = await newProject('module', 'test/package/hosts').start(['nest.mjs'], '/agent', {
    ...stores,
    ALLOW_REGISTRATION: 'true',
  });
  await user.register();
  await user.expect(201, 'post', '/memory', { content: 'Keeps bees.' });
  expect((await user.run(await user.newSession(), model.on('Bees?', say('Yes.')))).types).toContain('memory_recall');
  await user.expect(404, 'get', '/nothing');
  expect((await fetch(`${origin}/nothing`)).status).toBe(418);
  await child.until('its own job', () => child.stdout.includes('queue got'));
  expect(child.stdout.match(/queue got.*|still logging.*|host: .*(RunsModule|already registered)/g)!.sort()).toEqual([
    'queue got {"own":true}',
    'still logging, with its own strategy: true',
  ]);
  expect(await query(sandbox.databaseUrl!, `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`)).toEqual([
    { tablename: 'users' },
  ]);
});

test(
  'the last commit installs from a git URL, and runs',
  async () => {
    const folder = join(root, 'from-git');
    mkdirSync(folder);
    await install(folder, `git+file://${resolve('.')}#${(await run('.', 'git', 'rev-parse', 'HEAD')).trim()}`);
    await run(folder, 'npx', 'agentcore', 'init');
    const load = `const { createAgentCore } = await import('agentcore'); await (await createAgentCore({ config: {}, env: {} })).close(); console.log('Ran.');`;
    expect(await run(folder, process.execPath, '--input-type=module', '--eval', load)).toContain('Ran.');
  },
  INSTALL_MS,
);
