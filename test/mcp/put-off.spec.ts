// What an MCP server's answers say of a call's outcome, and policies for tools that it lacks.
import { afterAll, afterEach, expect, test } from '@jest/globals';
import { createMcpHandler, inputRequired, Server } from '@modelcontextprotocol/server';
import { ToolRegistry } from '#tools';
import { LoopbackServer } from '../support/loopback.server.js';
import { callTool, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

class Till extends LoopbackServer {
  lacksScope = false;
  timesBusy = 0;
  isDown = false;
  hasLostItsServer = false;
  readonly states: unknown[] = [];

  private readonly handler = createMcpHandler(() => {
    const server = new Server({ name: 'till', version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools: [{ name: 'charge', inputSchema: { type: 'object' } }] }));
    server.setRequestHandler('tools/call', (_, { mcpReq }) => {
      const tries = this.states.push(mcpReq.requestState());
      return tries > this.timesBusy
        ? { content: [{ type: 'text', text: 'Charged.' }] }
        : inputRequired({ requestState: `state ${tries}` });
    });
    return server;
  });

  protected async handle({ method, headers, body }, response): Promise<void> {
    if (this.isDown) return response.writeHead(503).end();
    if (this.hasLostItsServer && body?.method === 'tools/call') {
      const error = { code: -32000, message: 'Connection closed. '.repeat(8000) };
      return response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ jsonrpc: '2.0', id: body.id, error }));
    }
    if (this.lacksScope && body?.method === 'tools/call')
      return response.writeHead(403, { 'www-authenticate': 'Bearer error="insufficient_scope", scope="pay"' }).end();
    const answer = await this.handler.fetch(new Request(this.url, { method, headers, body: JSON.stringify(body) }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  }
}

const till = new Till();
await till.start();
const server = useServer({
  config: () => ({ mcpServers: { till: { url: till.url } } }),
  settings: { LOG_LEVEL: 'silent' },
});
const { model, user } = server;
afterEach(
  () =>
    void Object.assign(till, { isDown: false, hasLostItsServer: false, lacksScope: false, timesBusy: 0, states: [] }),
);
afterAll(() => till.stop());

const charge = callTool('till__charge');
const run = async (...replies) =>
  user.run(await user.newSession(['till__charge']), model.on('Go.', ...replies, say('Done.')));

test('a call that lacks a scope has not acted, and may be made again', async () => {
  till.lacksScope = true;
  const { results } = await run(charge, () => ((till.lacksScope = false), charge));
  expect(results).toMatchObject([
    { error: 'failed', result: expect.stringContaining('did not run') },
    { result: 'Charged.' },
  ]);
});

test('a call that is put off is sent again with its state', async () => {
  till.timesBusy = 2;
  expect((await run(charge)).results).toMatchObject([{ error: null, result: 'Charged.' }]);
  expect(till.states).toEqual([undefined, 'state 1', 'state 2']);
});

test('one that is put off six times fails, and has not acted', async () => {
  till.timesBusy = 6;
  expect((await run(charge, charge)).errors).toEqual(['failed', null]);
});

test("a gateway's long error leaves the call in doubt", async () => {
  till.hasLostItsServer = true;
  const { results, errors } = await run(charge, charge);
  expect([errors, results[0].outcome]).toEqual([['failed', 'repeated'], 'unknown']);
  expect(results[0].result).toContain('may have acted');
});

test.each([
  [{ tools: { chrage: { approval: true } } }, {}],
  [{ excludeTools: ['chrage'] }, {}],
  [{}, { till__chrage: { approval: true } }],
])('a policy under a name that is not listed fails closed: %j %j', async (entry, tools) => {
  server.sandbox.writeConfigFile({ mcpServers: { till: { url: till.url, ...entry } }, tools });
  await expect(server.restart()).rejects.toThrow('chrage');
  till.isDown = true;
  await server.restart();
  till.isDown = false;
  await until('the list', () => !server.get(ToolRegistry).awaitedServerOf('till__charge'));
  expect((await user.get('/tools')).map(({ name }) => name)).not.toContain('till__charge');
});
