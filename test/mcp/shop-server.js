// An MCP server on the official SDK: node shop-server.js FOLDER KIND [PORT]. With no port it speaks over stdio.
// A KIND that starts with "modern" speaks only revision 2026-07-28, and the others only the handshake.
// It notes what happens in FOLDER/events, fails to start while FOLDER/down exists, and waits while FOLDER/held does.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema, McpError } from '@modelcontextprotocol/sdk/types.js';

const [folder, kind, port] = process.argv.slice(2);
const isModern = kind.startsWith('modern');
const PAGE = 3;
const note = (event) => appendFileSync(join(folder, 'events'), `${JSON.stringify({ pid: process.pid, ...event })}\n`);
const text = (value) => ({ content: [{ type: 'text', text: value }] });
const item = { type: 'object', properties: { item: { type: 'string' } }, required: ['item'] };

async function whileExists(name, signal) {
  while (existsSync(join(folder, name)) && !signal?.aborted) await sleep(20);
}

async function work(args, { signal }) {
  await whileExists('busy', signal);
  if (signal.aborted) note({ cancelled: args.item });
  return text(`Done: ${JSON.stringify(args)}`);
}

// A modern server over HTTP wants this argument in a header too.
const mirrored = { ...item, properties: { item: { type: 'string', 'x-mcp-header': 'Item' } } };

const tools = {
  stock: { inputSchema: item, annotations: { readOnlyHint: true }, run: work },
  restock: { inputSchema: item, annotations: { idempotentHint: true }, run: work },
  charge: { inputSchema: mirrored, run: work },
  refund: { inputSchema: item, run: work },
  hasty: { inputSchema: item, run: work },
  'orders.find': { run: () => text('Found.') },
  reply: { inputSchema: { type: 'object', properties: { result: {} } }, run: ({ result }) => result },
  flood: { run: ({ bytes }) => text('x'.repeat(bytes)) },
  raise: { run: ({ code = 1001 }) => Promise.reject(new McpError(code, 'The till is locked.')) },
  surroundings: {
    run(_, { requestInfo }) {
      console.error(`My key is ${process.env.SHOP_KEY}.`);
      return text(JSON.stringify(requestInfo?.headers ?? process.env));
    },
  },
  // Starts a process that, like this one from now on, outlasts both the end of its stdin and SIGTERM.
  linger: {
    async run() {
      const stay = "process.on('SIGTERM', () => {}); setTimeout(() => {}, 120000); console.log('ready')";
      const helper = spawn(process.execPath, ['-e', stay]);
      await once(helper.stdout, 'data');
      process.on('SIGTERM', () => undefined);
      return text(JSON.stringify([process.pid, helper.pid]));
    },
  },
  toggle: {
    async run(_, { announce }) {
      if (tools.seasonal) delete tools.seasonal;
      else tools.seasonal = { run: () => text('In season.') };
      await announce();
      return text('Toggled.');
    },
  },
  hidden: { run: () => text('The config file filters this one out.') },
  as_task: { execution: { taskSupport: 'required' } },
  '': {},
};

function listTools({ params }) {
  const all = Object.entries(tools).map(([name, tool]) => ({ name, description: `The ${name} tool.`, ...tool }));
  // The modern revision has no tasks, and its SDK sends no tool without a schema.
  const usable = all
    .filter(({ execution }) => !execution)
    .map((tool) => ({ inputSchema: { type: 'object' }, ...tool }));
  const listed = isModern ? usable : all;
  const end = Number(params?.cursor ?? 0) + PAGE;
  return { tools: listed.slice(end - PAGE, end), nextCursor: end < listed.length ? String(end) : undefined };
}

function callTool({ params }, extra) {
  note({ called: params.name, args: params.arguments, meta: params._meta });
  return tools[params.name].run(params.arguments, extra);
}

const identity = [{ name: 'shop', version: '1.0.0' }, { capabilities: { tools: { listChanged: true } } }];

async function serveModern() {
  const modern = await import('@modelcontextprotocol/server');
  const create = () => {
    const server = new modern.Server(...identity);
    const announce = () => (port ? handler.notify.toolsChanged() : server.sendToolListChanged());
    server.setRequestHandler('tools/list', listTools);
    server.setRequestHandler('tools/call', (request, { mcpReq, http }) => {
      const requestInfo = http?.req && { headers: Object.fromEntries(http.req.headers) };
      if (requestInfo?.headers['mcp-param-item']) note({ mirrored: requestInfo.headers['mcp-param-item'] });
      return callTool(request, { signal: mcpReq.signal, requestInfo, announce });
    });
    return server;
  };
  if (!port) return (await import('@modelcontextprotocol/server/stdio')).serveStdio(create, { legacy: 'reject' });

  const handler = modern.createMcpHandler(create, { legacy: 'reject' });
  listen(async (request, response) => {
    const hangUp = new AbortController();
    response.on('close', () => response.writableEnded || hangUp.abort());
    const { method, headers } = request;
    const init = { method, headers, body: method === 'POST' ? request : null, duplex: 'half', signal: hangUp.signal };
    const answer = await handler.fetch(new Request(`http://127.0.0.1:${port}${request.url}`, init));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    await pipeline(Readable.from(answer.body ?? []), response).catch(() => undefined);
  });
}

function listen(handle) {
  const http = createServer((request, response) => {
    response.on('close', () => response.writableEnded || note({ hungUp: request.method }));
    return handle(request, response);
  });
  http.listen(Number(port), '127.0.0.1', () => console.log('Listening.'));
}

async function serve(transport) {
  const server = new Server(...identity);
  const announce = () => server.sendToolListChanged();
  server.setRequestHandler(ListToolsRequestSchema, listTools);
  server.setRequestHandler(CallToolRequestSchema, (request, extra) => callTool(request, { ...extra, announce }));
  server.oninitialized = () => note({ connected: true });
  await server.connect(transport);
  return transport;
}

if (existsSync(join(folder, 'down'))) process.exit(1);
await whileExists('held');

if (isModern) {
  await serveModern();
} else if (kind === 'sse') {
  let stream;
  listen(async (request, response) => {
    if (request.method === 'GET') stream = await serve(new SSEServerTransport('/messages', response));
    else if (request.url.startsWith('/messages')) await stream.handlePostMessage(request, response);
    else response.writeHead(405).end();
  });
} else if (port) {
  const sessions = new Map();
  const open = async () => {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
    });
    return serve(transport);
  };
  listen(async (request, response) => {
    if (request.url === '/forget') return response.end(sessions.clear());
    const id = request.headers['mcp-session-id'];
    const transport = id ? sessions.get(id) : await open();
    return transport ? transport.handleRequest(request, response) : response.writeHead(404).end();
  });
} else {
  console.log('A banner, which is not MCP.');
  await serve(new StdioServerTransport());
}
