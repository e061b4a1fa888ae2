// An MCP server on the official SDK: node shop-server.js FOLDER [PORT]. With no port it speaks over stdio.
// It notes what happens in FOLDER/events, fails to start while FOLDER/down exists, and waits while FOLDER/held does.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema, McpError } from '@modelcontextprotocol/sdk/types.js';

const [folder, port] = process.argv.slice(2);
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

const tools = {
  stock: { inputSchema: item, annotations: { readOnlyHint: true }, run: work },
  restock: { inputSchema: item, annotations: { idempotentHint: true }, run: work },
  charge: { inputSchema: item, run: work },
  refund: { inputSchema: item, run: work },
  hasty: { inputSchema: item, run: work },
  'orders.find': { run: () => text('Found.') },
  reply: { inputSchema: { type: 'object', properties: { result: {} } }, run: ({ result }) => result },
  flood: { run: ({ bytes }) => text('x'.repeat(bytes)) },
  raise: { run: () => Promise.reject(new McpError(-32000, 'The till is locked.')) },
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
    async run(_, __, server) {
      if (tools.seasonal) delete tools.seasonal;
      else tools.seasonal = { run: () => text('In season.') };
      await server.sendToolListChanged();
      return text('Toggled.');
    },
  },
  as_task: { execution: { taskSupport: 'required' } },
  '': {},
};

async function serve(transport) {
  const server = new Server({ name: 'shop', version: '1.0.0' }, { capabilities: { tools: { listChanged: true } } });
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const all = Object.entries(tools).map(([name, tool]) => ({ name, description: `The ${name} tool.`, ...tool }));
    const end = Number(params?.cursor ?? 0) + PAGE;
    return { tools: all.slice(end - PAGE, end), nextCursor: end < all.length ? String(end) : undefined };
  });
  server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => {
    note({ called: params.name, args: params.arguments, meta: params._meta });
    return tools[params.name].run(params.arguments, extra, server);
  });
  server.oninitialized = () => note({ connected: true });
  await server.connect(transport);
  return transport;
}

if (existsSync(join(folder, 'down'))) process.exit(1);
await whileExists('held');

if (port) {
  const sessions = new Map();
  const open = async () => {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
    });
    return serve(transport);
  };
  const http = createServer(async (request, response) => {
    if (request.url === '/forget') return response.end(sessions.clear());
    response.on('close', () => response.writableEnded || note({ hungUp: request.method }));
    const id = request.headers['mcp-session-id'];
    const transport = id ? sessions.get(id) : await open();
    return transport ? transport.handleRequest(request, response) : response.writeHead(404).end();
  });
  http.listen(Number(port), '127.0.0.1', () => console.log('Listening.'));
} else {
  console.log('A banner, which is not MCP.');
  await serve(new StdioServerTransport());
}
