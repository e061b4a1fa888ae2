import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { Gate } from '../support/gate.js';
import { occupyPort } from '../support/loopback.server.js';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { model, outside, user, sandbox } = server;

const KEY = 'billing-key-0123456789';
const MIB = 1024 * 1024;
const ORDER = { order_id: 'A-17' };
const parameters = {
  type: 'object',
  properties: {
    order_id: { type: 'string' },
    copies: { type: 'integer', minimum: 1 },
    to: { type: 'string', format: 'email' },
    speed: { enum: ['post', 'courier'] },
  },
  required: ['order_id'],
  additionalProperties: false,
};

function start(settings = {}, url = `${outside.url}/invoices`) {
  const headers = { Authorization: 'Bearer ${BILLING_KEY}', 'X-Team': 'sales', 'x-agentcore-user-id': 'forged' };
  const tool = { description: 'Send an invoice.', url, headers, parameters };
  sandbox.writeConfigFile({
    httpTools: {
      send_invoice: tool,
      hasty: { ...tool, timeout: 1 },
      ping: { description: 'Ping.', url, idempotent: true },
    },
  });
  return server.restart({ BILLING_KEY: KEY, ...settings });
}
beforeAll(() => start(), 120_000);

const answerWith = (reply) => outside.on('POST /invoices', () => reply);

async function run(reply = callTool('send_invoice', ORDER), tools = ['send_invoice', 'hasty', 'ping']) {
  const script = model.on('Go.', reply, say('Done.'));
  const trace = await user.run(await user.newSession(tools), script);
  return { script, trace, result: trace.results[0] };
}

describe('an HTTP tool', () => {
  it('is listed without its address or headers', async () => {
    const tools = await user.get('/tools');
    expect(tools).toContainEqual({
      name: 'send_invoice',
      description: 'Send an invoice.',
      parameters,
      idempotent: false,
      approval: false,
    });
    expect(tools.find(({ name }) => name === 'ping').idempotent).toBe(true);
  });

  it("gets its own arguments as JSON, the operator's headers, and ids that those cannot replace", async () => {
    answerWith({ status: 201, body: '{"sent": "naïve ✓"}' });
    const { script, trace, result } = await run();
    expect(outside.requests.map(({ body }) => body)).toEqual([ORDER]);
    expect(outside.requests[0]!.headers).toMatchObject({
      'content-type': 'application/json',
      authorization: `Bearer ${KEY}`,
      'x-team': 'sales',
      'idempotency-key': `${trace.id}:${result.call_id}`,
      'x-agentcore-run-id': trace.id,
      'x-agentcore-user-id': (await user.get('/auth/me')).id,
    });
    expect(result).toMatchObject({ error: null, result: '{"sent": "naïve ✓"}' });
    expect(script.requests[1]!.toolResults).toEqual([result.result]);
  });

  it("has a key for each call, even if the provider's ids are alike", async () => {
    answerWith({ body: 'sent' });
    const call = { ...toolCall('send_invoice', ORDER), id: 'call_0' };
    await run(callTools(call, call));
    expect(new Set(outside.requests.map(({ headers }) => headers['idempotency-key'])).size).toBe(2);
  });

  it('may take nothing and answer nothing', async () => {
    answerWith({ status: 204 });
    expect((await run(callTool('ping'))).result.error).toBeNull();
    expect(outside.requests.map(({ body }) => body)).toEqual([{}]);
  });

  it('is not called by a session that does not enable it', async () => {
    expect((await run(undefined, [])).result.error).toBe('unknown_tool');
    expect(outside.requests).toEqual([]);
  });

  it.each([
    ['order_id', {}],
    ['order_id', { order_id: [17] }],
    ['copies', { ...ORDER, copies: 0 }],
    ['email', { ...ORDER, to: 'nobody' }],
    ['courier', { ...ORDER, speed: 'pigeon' }],
    ['colour', { ...ORDER, colour: 'red' }],
  ])('is not called against its schema, and the model hears of %s: %j', async (word, args) => {
    const { result } = await run(callTool('send_invoice', args));
    expect(result).toMatchObject({ error: 'invalid_arguments', result: expect.stringContaining(word) });
    expect(outside.requests).toEqual([]);
  });
});

describe('a response', () => {
  it.each([400, 429, 503])('of %d fails the call with its body, and is not retried', async (status) => {
    answerWith({ status, body: 'Out of paper.', headers: { 'retry-after': '0' } });
    const { result } = await run();
    expect(result).toMatchObject({ error: 'failed', result: expect.stringMatching(`${status}.*Out of paper`) });
    expect(outside.requests).toHaveLength(1);
  });

  it.each([
    [504, true],
    [500, true],
    [408, true],
    [303, true],
    [422, false],
  ])('of %d leaves it open whether the tool acted: %s', async (status, isOpen) => {
    answerWith({ status });
    expect((await run()).result.result.includes('may have acted')).toBe(isOpen);
  });

  it.each([302, 307])('of %d is not followed', async (status) => {
    answerWith({ status, headers: { location: `${outside.url}/elsewhere` } });
    expect((await run()).result).toMatchObject({ error: 'failed', result: expect.stringContaining(String(status)) });
    expect(outside.requests.map(({ path }) => path)).toEqual(['/invoices']);
  });

  it.each([200, 401])('of %d that echoes the key shows it to nobody', async (status) => {
    answerWith({ status, body: `You sent ${KEY}.` });
    const { script, trace, result } = await run();
    expect(result.result).toContain('You sent [redacted].');
    expect(JSON.stringify(trace) + script.requests[1]!.text).not.toContain(KEY);
  });

  it('with U+0000 is stored', async () => {
    answerWith({ body: 'a\0b' });
    expect((await run()).result.result).toBe('a\ufffdb');
  });

  it.each([200, 500])('of %d and many megabytes is cut, and says so', async (status) => {
    answerWith({ status, body: 'word '.repeat(MIB) });
    const { result } = await run();
    expect(result.result).toMatch(/word [^]*truncated/);
    expect(result.result.length).toBeLessThan(status === 200 ? MIB / 4 : 5000);
  });

  it('that is late is a timeout, the request is dropped, and the model is warned', async () => {
    outside.on('POST /invoices', () => new Promise(() => {}));
    const { result } = await run(callTool('hasty', ORDER));
    expect(result).toMatchObject({ error: 'timeout', result: expect.stringContaining('may have acted') });
    await until('the request to be dropped', () => outside.requests.every(({ dropped }) => dropped));
  });

  it('is given up on a cancel', async () => {
    const gate = new Gate();
    outside.on('POST /invoices', () => gate.pass().then(() => ({})));
    const script = model.on('Go.', callTool('send_invoice', ORDER));
    const id = await user.submit(await user.newSession(['send_invoice']), script);
    await gate.reached();
    await user.expect(204, 'delete', `/runs/${id}`);
    expect((await user.ended(id, 'cancelled')).errors).toEqual(['cancelled']);
    await until('the request to be dropped', () => outside.requests[0]!.dropped);
  });

  it('is read up to 1 MiB, however much the model could take', async () => {
    await start({ CONTEXT_TOKENS: '10000000' });
    const whole = 'word'.repeat(MIB / 4);
    for (const [body, ending] of [
      [whole, ''],
      [`${whole}!`, `\n[truncated at ${MIB} bytes]`],
    ]) {
      answerWith({ body });
      expect((await run()).result.result.replace(whole, 'whole')).toBe(`whole${ending}`);
    }
  });

  it('that never comes warns only of a tool that is not idempotent, and hides the address', async () => {
    const { port, release } = await occupyPort();
    try {
      await start({}, `http://127.0.0.1:${port}/hidden-path`);
      const { trace } = await run(callTools(toolCall('send_invoice', ORDER), toolCall('ping')));
      expect(trace.errors).toEqual(['failed', 'failed']);
      expect(trace.results.map(({ result }) => result.includes('may have acted'))).toEqual([true, false]);
      expect(JSON.stringify(trace)).not.toContain('hidden-path');
    } finally {
      await release();
    }
  });
});

describe('the tools of an OpenAPI file', () => {
  const SHOP = `openapi: 3.0.3
paths:
  /orders/{id}/items:
    get:
      operationId: getItems
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
        - { name: customer, in: query, schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer } }
        - { name: X-Tenant, in: header, schema: { type: string } }
  /categories:
    post:
      operationId: addCategory
      requestBody: { required: true, content: { application/json: { schema: { $ref: '#/components/schemas/Category' } } } }
    delete: { operationId: dropCategories }
components:
  schemas:
    Category:
      type: object
      required: [name]
      properties:
        name: { type: string }
        children: { type: array, items: { $ref: '#/components/schemas/Category' } }
`;
  const tools = ['shop__addCategory', 'shop__getItems'];

  beforeAll(() => {
    writeFileSync(join(sandbox.folder, 'shop.yaml'), SHOP);
    const headers = { authorization: 'Bearer ${SHOP_KEY}' };
    sandbox.writeConfigFile({
      openapi: {
        shop: { spec: 'shop.yaml', baseUrl: `${outside.url}/v2`, headers, operations: ['addCategory', 'getItems'] },
      },
      tools: {
        shop__getItems: { bind: { customer: 'end_user.id' } },
        shop__addCategory: {
          approval: { when: { properties: { body: { properties: { name: { const: 'Sale' } } } } } },
        },
      },
      agents: { support: { prompt: 'Be brief.', tools, public: true } },
    });
    return server.restart({ SHOP_KEY: KEY });
  }, 120_000);

  it('are its listed operations', async () => {
    const listed = (await user.get('/tools')).filter(({ name }) => name.startsWith('shop__'));
    expect(listed.map(({ name, idempotent }) => [name, idempotent])).toEqual([
      [tools[0], false],
      [tools[1], true],
    ]);
  });

  it('send each argument in its place, with bound values and our headers, and hide an echoed key', async () => {
    outside.on('GET /v2/orders/a%3Fb%23c%205%25/items', () => ({ body: `Seen with ${KEY}` }));
    const customer = await server.newEndUser();
    const args = { id: 'a?b#c 5%', customer: 'another', limit: '2', 'X-Tenant': 'north' };
    const script = model.on('Go.', callTool('shop__getItems', args), say('Done.'));
    await user.ended(await customer.submit(await customer.newSessionWith('support'), script));
    expect(outside.requests).toMatchObject([
      {
        query: { customer: customer.id, limit: '2' },
        headers: { authorization: `Bearer ${KEY}`, 'x-tenant': 'north', 'x-agentcore-end-user': customer.id },
      },
    ]);
    expect(script.requests[1]!.toolResults).toEqual(['Seen with [redacted]']);
  });

  it('check a body against a circular schema, and send it as JSON', async () => {
    outside.on('POST /v2/categories', () => ({ body: 'Added.' }));
    const body = { name: 'Home', children: [{ name: 'Kitchen', children: [{ name: 'Pans' }] }] };
    const nameless = { name: 'Home', children: [{ name: 'Kitchen', children: [{}] }] };
    expect((await run(callTool('shop__addCategory', { body: nameless }), tools)).result.error).toBe(
      'invalid_arguments',
    );
    expect((await run(callTool('shop__addCategory', { body }), tools)).result.error).toBeNull();
    expect(outside.requests).toMatchObject([{ body, headers: { 'content-type': 'application/json' } }]);
  });

  it('wait for approval where their policy says so', async () => {
    const script = model.on('Go.', callTool('shop__addCategory', { body: { name: 'Sale' } }));
    await user.parked(await user.submit(await user.newSession(tools), script));
    expect(outside.requests).toEqual([]);
  });
});
