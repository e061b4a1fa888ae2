// Two AgentCores in one process, mounted in the kind of server that HOST_KIND names.
import assert from 'node:assert';
import { createServer } from 'node:http';
import { createAgentCore, defineTool, z } from 'agentcore';
import express from 'express';
import Fastify from 'fastify';

// Node sets its fetch's dispatcher when that is first loaded.
void new Headers();
const globals = () => [
  ...['SIGINT', 'SIGTERM', 'uncaughtException', 'unhandledRejection'].map((name) => process.listenerCount(name)),
  ...[
    process.emit,
    process.exit,
    process.cwd,
    process.exitCode,
    fetch,
    globalThis[Symbol.for('undici.globalDispatcher.1')],
  ],
];
const before = globals();
const { PORT, HOST_KIND } = process.env;

function start(name) {
  const whoami = defineTool({
    name: 'whoami',
    description: 'Name the server.',
    parameters: z.object({}),
    run: () => name,
  });
  const env = {
    ...process.env,
    DATA_DIR: name,
    PUBLIC_URL: HOST_KIND.startsWith('express') ? '' : `http://127.0.0.1:${PORT}/${name}`,
  };
  return createAgentCore({ config: { codeTools: [whoami] }, env });
}
const [one, two] = await Promise.all([start('one'), start('two')]);
const cores = { one, two };

function cutPath(request, response) {
  const [, name, rest] = /^\/(\w+)(.*)/.exec(request.url);
  request.url = rest;
  cores[name].handler(request, response);
}
const mounted = (app) => app.use('/one', one.handler).use('/two', two.handler);
const hosts = {
  express: () => mounted(express()),
  'express with parsers': () => mounted(express().use(express.json(), express.urlencoded())),
  'express with raw bodies': () => mounted(express().use(express.raw({ type: () => true }))),
  'node:http': () => cutPath,
  // What Next.js puts on an API route's request and response.
  next: () => (request, response) => {
    const refuse = () => assert.fail("The host's own helper was used.");
    Object.defineProperty(request, 'query', { value: { path: ['files'], limit: 'all' }, configurable: true });
    cutPath(request, Object.assign(response, { status: refuse, json: refuse, send: refuse }));
  },
  async fastify() {
    const app = await Fastify()
      // Leaves an upload unread.
      .addContentTypeParser('multipart/form-data', (request, payload, done) => done(null))
      .all('/*', (request, reply) => cutPath(Object.assign(request.raw, { body: request.body }), reply.hijack().raw))
      .ready();
    return app.routing;
  },
};
const server = createServer(await hosts[HOST_KIND]()).listen(PORT, '127.0.0.1');

process.once('SIGUSR2', async () => {
  await Promise.all([one.close(), two.close()]);
  const { status } = await fetch(`http://127.0.0.1:${PORT}/one/health`);
  server.close().closeAllConnections();
  const changed = globals().flatMap((value, index) => (value === before[index] ? [] : index));
  process.once('beforeExit', () => console.log(`Ended with ${status}, and changed: [${changed}]`));
});
