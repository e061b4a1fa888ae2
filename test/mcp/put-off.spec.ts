// Answers of an MCP server that say that a call has not run.
import { afterAll, afterEach, expect, test } from '@jest/globals';
import { createMcpHandler, inputRequired, Server } from '@modelcontextprotocol/server';
import { LoopbackServer } from '../support/loopback.server.js';
import { callTool, say } from '../support/model/index.js';
import { useServer } from '../support/use-server.js';

class Till extends LoopbackServer {
  lacksScope = false;
  timesBusy = 0;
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
    if (this.lacksScope && body?.method === 'tools/call')
      return response.writeHead(403, { 'www-authenticate': 'Bearer error="insufficient_scope", scope="pay"' }).end();
    const answer = await this.handler.fetch(new Request(this.url, { method, headers, body: JSON.stringify(body) }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  }
}

const till = new Till();
await till.start();
const { model, user } = useServer({ config: () => ({ mcpServers: { till: { url: till.url } } }) });
afterEach(() => void Object.assign(till, { lacksScope: false, timesBusy: 0, states: [] }));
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
