import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { ToolRegistry } from '#tools';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';
import { McpShop, SHOP_KEY } from './mcp-shop.js';

const server = useServer();
const { model, user, sandbox } = server;
const KETTLE = { item: 'kettle' };

const names = async () => (await user.get('/tools')).map(({ name }) => name);
const submit = async (tool, args = {}) =>
  user.submit(await user.newSession([`shop__${tool}`]), model.on('Go.', callTool(`shop__${tool}`, args), say('Done.')));
const resultOf = async (runId) => (await user.ended(runId)).results[0];
const call = async (tool, args = {}) => resultOf(await submit(tool, args));

const KINDS = ['stdio', 'http', 'sse', 'modern stdio', 'modern http'] as const;

describe.each(KINDS)('an MCP server over %s', (kind) => {
  const shop = new McpShop(kind);
  const { transport } = shop;

  beforeAll(async () => {
    await shop.bringUp();
    const tools = { refund: { approval: true }, hasty: { timeout: 0.5 } };
    sandbox.writeConfigFile({
      mcpServers: { shop: { ...shop.entry, tools, disabledTools: ['hidden'] }, broken: { command: 'no-such-program' } },
    });
    await server.restart();
    await until('its tools', async () => (await names()).includes('shop__stock'));
  }, 120_000);
  afterEach(async () => {
    shop.set('busy', false);
    await shop.bringUp();
    shop.forget();
  });
  afterAll(() => shop.remove());

  test('is connected once, and every page of its tools is listed but for those that cannot be used', async () => {
    const tools = (await user.get('/tools')).filter(({ name }) => name.startsWith('shop__'));
    const having = (flag) => tools.filter((tool) => tool[flag]).map(({ name }) => name.slice(6));
    expect(having('name').join(' ')).toBe(
      'charge flood hasty linger orders_find raise refund reply restock stock surroundings toggle',
    );
    expect([having('idempotent'), having('approval')]).toEqual([['restock', 'stock'], ['refund']]);
    expect(shop.events('connected')).toHaveLength(kind.startsWith('modern') ? 0 : 1);
  });

  test('gets only the calls that pass, by its own names and without thought or grounding', async () => {
    const calls = [
      toolCall('shop__stock', KETTLE),
      toolCall('shop__orders_find'),
      toolCall('shop__stock', { item: 7 }),
      toolCall('shop__stock', { ...KETTLE, grounding: 'assumed' }),
      toolCall('shop__charge', KETTLE),
    ];
    const script = model.on('Go.', callTools(...calls), say('Done.'));
    const trace = await user.run(await user.newSession(['shop__stock', 'shop__orders_find']), script);
    expect(trace.errors).toEqual([null, null, 'invalid_arguments', 'assumed', 'unknown_tool']);
    expect(trace.results[0].result).toBe('Done: {"item":"kettle"}');
    expect(script.requests[0]!.schemaOf('shop__stock').required).toEqual(['thought', 'item', 'grounding']);
    expect(
      shop
        .events('called')
        .map(({ called }) => called)
        .sort(),
    ).toEqual(['orders.find', 'stock']);
    expect(shop.events('called').find(({ called }) => called === 'stock').meta).toEqual({
      'agentcore/idempotency-key': `${trace.id}:${trace.calls[0].call_id}`,
      'agentcore/run-id': trace.id,
      'agentcore/session-id': trace.run.session_id,
      'agentcore/user-id': (await user.get('/auth/me')).id,
    });
  });

  test.each([
    [{ isError: true, content: [{ type: 'text', text: 'No such item.' }] }, 'failed', 'The tool failed: No such item.'],
    [{ content: [], structuredContent: { left: 3 } }, null, '{"left":3}'],
    [{ content: [{ type: 'text', text: '3 left' }], structuredContent: { left: 3 } }, null, '3 left\n{"left":3}'],
    [{ content: [] }, null, '[no content]'],
    [
      {
        content: [
          { type: 'image', mimeType: 'image/png', data: 'AAAA' },
          { type: 'resource', resource: { uri: 'shop://note', text: 'A note.' } },
          { type: 'resource', resource: { uri: 'shop://scan', blob: 'AAAA' } },
          { type: 'resource_link', name: 'Manual', uri: 'shop://manual' },
        ],
      },
      null,
      '[image left out: image/png]\nA note.\n[resource left out: shop://scan]\n[link: Manual, shop://manual]',
    ],
  ])('gives %j', async (reply, error, result) => {
    expect(await call('reply', { result: reply })).toMatchObject({ error, result });
  });

  test('has its own errors passed on as they are', async () => {
    expect(await call('raise')).toMatchObject({ error: 'failed', result: expect.stringMatching(/till is locked\.$/) });
  });

  test('may have acted when its error is that of a gateway', async () => {
    expect((await call('raise', { code: -32000 })).result).toMatch(/may have acted.*till is locked/);
  });

  test('has a long result cut, and one beyond the limit refused', async () => {
    expect((await call('flood', { bytes: 1_000_000 })).result).toMatch(/^x{1000,75000}\n\[truncated/);
    expect((await call('flood', { bytes: 11_000_000 })).result).toMatch(/may have acted.*over 10485760 bytes/);
    expect((await call('stock', KETTLE)).error).toBeNull();
  });

  test('is given its secret and none of ours, and an echo of it is redacted', async () => {
    const { result } = await call('surroundings');
    expect(result).not.toContain(SHOP_KEY);
    const { PATH, HOME } = process.env;
    const seen = JSON.parse(result);
    if (transport === 'http') expect(seen.authorization).toBe('[redacted]');
    else expect(seen).toEqual({ PATH, HOME, REGION: 'north', SHOP_KEY: '[redacted]' });
  });

  test('is not called until the call is approved', async () => {
    const runId = await submit('refund', KETTLE);
    await until('the run to park', async () => (await user.statusOf(runId)) === 'needs_approval');
    expect(shop.events('called')).toEqual([]);
    const { call_id } = (await user.get(`/runs/${runId}/steps`)).at(-1).payload;
    await user.expect(204, 'post', `/runs/${runId}/approvals/${call_id}`, { approved: true });
    expect((await resultOf(runId)).error).toBeNull();
  });

  test('is told to stop on a timeout and on a cancel', async () => {
    shop.set('busy', true);
    expect(await call('hasty', KETTLE)).toMatchObject({
      error: 'timeout',
      result: expect.stringMatching(/have acted/),
    });
    const runId = await submit('charge', { item: 'pan' });
    await shop.noted('called', 2);
    await user.expect(204, 'delete', `/runs/${runId}`);
    await shop.noted('cancelled', 2);
    if (kind.endsWith('http')) await shop.noted('hungUp', 2);
    expect(shop.events('cancelled').map(({ cancelled }) => cancelled)).toEqual(['kettle', 'pan']);
  });

  test('can change its tools, and those that stay are the same objects', async () => {
    const registry = server.get(ToolRegistry);
    const [before, stock] = [registry.all(), registry.find('shop__stock')];
    await call('stock', KETTLE);
    expect(registry.all()).toBe(before);

    await call('toggle');
    await until('the new tool', async () => (await names()).includes('shop__seasonal'));
    expect((await user.get('/openapi.json')).components.schemas.ToolName.enum).toContain('shop__seasonal');
    expect((await call('seasonal')).result).toBe('In season.');
    expect(registry.find('shop__stock')).toBe(stock);
    await call('toggle');
    await until('the tool to go', async () => !(await names()).includes('shop__seasonal'));
  });

  test.each([
    ['charge', /may have acted/],
    ['stock', /may try again/],
  ])(
    'that dies in a call of %s is not sent it again, and fails only its own calls until it is back',
    async (tool, words) => {
      shop.set('busy', true);
      const runId = await submit(tool, KETTLE);
      await shop.noted('called');
      await shop.takeDown();
      shop.set('busy', false);
      expect(await resultOf(runId)).toMatchObject({ error: 'failed', result: expect.stringMatching(words) });

      const session = await user.newSession(['shop__charge', 'calculator']);
      const both = callTools(
        toolCall('shop__charge', { item: 'pan' }),
        toolCall('calculator', { expression: '1 + 1' }),
      );
      const { results } = await user.run(session, model.on('While down.', both, say('Done.')));
      expect(results.map(({ result }) => result)).toEqual([
        expect.stringMatching(/shop, is unavail.*did not run/),
        '2',
      ]);

      await shop.bringUp();
      expect((await user.run(session, model.on('Now.', both, say('Done.')))).errors).toEqual([null, null]);
      expect(shop.events('called').map(({ args }) => args.item)).toEqual(['kettle', 'pan']);
    },
  );

  test('that is down at the start leaves its sessions usable, and is connected when it comes up', async () => {
    const session = await user.newSession(['shop__stock']);
    await call('stock', KETTLE);
    await shop.takeDown();
    await server.restart();
    const script = model.on('Look.', callTool('shop__stock', KETTLE), say('It is down.'));
    expect((await user.run(session, script)).results[0].result).toMatch(/not connected.*did not run/);
    await user.expect(200, 'patch', `/sessions/${session}`, { tools_enabled: ['shop__stock', 'calculator'] });
    const { error } = await user.expect(422, 'post', '/sessions', { tools_enabled: ['shop__stock'] });
    expect(error.message).toContain('shop has not connected');

    await shop.bringUp();
    await until('its tools', async () => (await names()).includes('shop__stock'), 40);
    expect((await call('stock', KETTLE)).error).toBeNull();
  });

  if (kind === 'modern http') {
    test('gets in a header the argument that its schema marks', async () => {
      await call('charge', KETTLE);
      expect(shop.events('mirrored')).toMatchObject([{ mirrored: 'kettle' }]);
    });
  }

  if (kind === 'http') {
    test('that forgets the connection gets a new one before the next call', async () => {
      await fetch(`${shop.url}/forget`);
      const script = model.on('Go.', callTool('shop__charge', KETTLE), callTool('shop__charge', KETTLE), say('Done.'));
      const { results } = await user.run(await user.newSession(['shop__charge']), script);
      expect(results).toMatchObject([{ result: expect.stringMatching(/404.*did not run/) }, { error: null }]);
      expect(shop.events('called')).toHaveLength(1);
    });
  }
});
