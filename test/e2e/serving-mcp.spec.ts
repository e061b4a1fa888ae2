import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterEach, describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import type { Client } from '../support/client.js';
import type { Json } from '../support/json.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { useServer } from '../support/use-server.js';

const server = useServer({
  codeConfig: () => ({
    codeTools: [
      { name: 'refund', description: 'Refund.', parameters: z.object({}), approval: true, run: () => 'Paid.' },
    ],
    agents: {
      support: { public: true, description: 'Helps.', tools: ['refund'] },
      sorter: { outputSchema: z.object({ label: z.string() }) },
    },
  }),
});
const { user: admin, model, guest } = server;

const open: McpClient[] = [];
afterEach(() => Promise.all(open.splice(0).map((client) => client.close())));

async function connect({ token }: Client, mode: 'auto' | 'legacy' = 'auto') {
  const client = new McpClient({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit }));
  open.push(client);
  return {
    client,
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    call: (name: string, given: Json): Promise<Json> => client.callTool({ name, arguments: given }),
  };
}

describe.each(['auto', 'legacy'] as const)('with the handshake %s', (mode) => {
  it("the caller's agents are tools, and a session goes on", async () => {
    const { client, names, call } = await connect(await server.newEndUser(), mode);
    expect([client.getProtocolEra(), await names()]).toEqual([
      mode === 'auto' ? 'modern' : 'legacy',
      ['support', 'get_run'],
    ]);
    const first = await call('support', { message: model.on('Hi.', say('Hello.')).message });
    const { session_id } = first.structuredContent;
    expect(first).toMatchObject({
      content: [{ type: 'text', text: 'Hello.' }],
      structuredContent: { status: 'completed', run_id: expect.any(String), text: first.content[0].text, output: null },
    });
    const script = model.on('Again.', say('Again.'));
    await call('support', { message: script.message, session_id });
    expect(script.requests[0]!.userMessages).toEqual(['Hi.', 'Again.']);
  });

  it('a run that needs a person says so at once, and get_run gives its outcome to its own user alone', async () => {
    const { call } = await connect(await server.newEndUser(), mode);
    const { structuredContent: asked, isError } = await call('support', {
      message: model.on('Refund.', callTool('refund'), say('Done.')).message,
    });
    const { run_id } = asked;
    expect([asked.status, isError]).toEqual(['needs_approval', false]);
    await admin.expect(204, 'post', await admin.parked(run_id), { approved: true });
    await admin.ended(run_id);
    expect((await call('get_run', { run_id })).content[0].text).toBe('Done.');
    const stranger = await connect(await server.newEndUser(), mode);
    for (const result of [
      await stranger.call('get_run', { run_id }),
      await stranger.call('support', { message: 'Hi.', session_id: asked.session_id }),
    ])
      expect(result).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('not_found') }] });
  });
});

it('an account gets every agent, and an output by its schema', async () => {
  const { names, call } = await connect(admin);
  expect(await names()).toEqual(['support', 'sorter', 'get_run']);
  const { structuredContent } = await call('sorter', { message: model.on('Sort.', say('{"label":"spam"}')).message });
  expect(structuredContent.output).toEqual({ label: 'spam' });
});

it("a failure is an error in the caller's view, and so is bad input", async () => {
  const { call } = await connect(await server.newEndUser());
  const failed = await call('support', { message: model.on('Fail.', httpError(400)).message });
  expect(failed).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('could not finish') }] });
  for (const given of [{}, { message: ' ' }, { message: 'Hi.', sesion_id: '1' }])
    expect((await call('support', given)).isError).toBe(true);
});

it("it needs a token, and a session's token speaks in its own session", async () => {
  await guest.expect(401, 'post', '/mcp', { jsonrpc: '2.0', id: 1, method: 'ping' });
  const session = await admin.newSessionWith('support');
  const { call } = await connect(await admin.sessionToken(session));
  expect(
    (await call('support', { message: model.on('Hi.', say('Hello.')).message })).structuredContent.session_id,
  ).toBe(session);
});

// The others need tools, prompts or resources of the suite's own, or a server that takes no token.
it('it passes the scenarios of the conformance suite that apply', async () => {
  const withToken = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${admin.token}` };
    const onward = request(`${server.url}/mcp`, { method: incoming.method, headers });
    onward.on('response', (answer) => answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)));
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  });
  await once(withToken.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(withToken.address() as AddressInfo).port}/mcp`;
  try {
    for (const scenario of ['server-initialize', 'ping', 'tools-list']) {
      const args = ['node_modules/.bin/conformance', 'server', '--url', url, '--scenario', scenario];
      expect((await promisify(execFile)(process.execPath, args)).stdout).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
    }
  } finally {
    withToken.close().closeAllConnections();
  }
});

it("a call counts towards its user's limit of runs", async () => {
  await server.restart({ RATE_LIMIT_ENABLED: 'true', RATE_LIMIT_RUNS: '1' });
  const { call } = await connect(await server.newEndUser());
  await call('support', { message: model.on('One.', say('One.')).message });
  expect((await call('support', { message: 'Two.' })).content[0].text).toContain('rate_limited');
});
