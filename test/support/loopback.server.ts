import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { type AddressInfo, createServer as createTcpServer } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Json } from './json.js';

export interface Received {
  method: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  /** Parsed if it was sent as JSON. */
  body: Json;
  /** Turns true if the caller hangs up before the response is complete. */
  dropped: boolean;
}

/** An HTTP server on a free loopback port, standing in for an outside service. */
export abstract class LoopbackServer {
  url = '';
  /** What the product got wrong, or a handler threw. A test should end with none. */
  readonly problems: string[] = [];

  private readonly server = createServer(async (request, response) => {
    try {
      const { pathname, searchParams } = new URL(request.url!, this.url);
      const raw = await text(request);
      const received: Received = {
        method: request.method!,
        path: pathname,
        query: Object.fromEntries(searchParams),
        headers: request.headers,
        body: raw && request.headers['content-type']?.includes('json') ? JSON.parse(raw) : raw,
        dropped: false,
      };
      response.on('close', () => (received.dropped = !response.writableEnded));
      await this.handle(received, response);
    } catch (error) {
      if (request.complete) this.problems.push(String((error as Error).stack));
      response.destroy();
    }
  });

  protected abstract handle(request: Received, response: ServerResponse): Promise<void>;

  async start(): Promise<void> {
    // Closing an idle connection just as a client reuses it would look like an outage.
    this.server.keepAliveTimeout = 0;
    await once(this.server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  async stop(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }
}

export function sendJson(response: ServerResponse, status: number, body: Json, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

/** Takes a port and hangs up on whoever connects: a port in use, or a store that can't be reached. */
export async function occupyPort(): Promise<{ port: number; release(): Promise<unknown> }> {
  const server = createTcpServer((socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    release: () => new Promise((resolve) => server.close(resolve)),
  };
}

/** Below the range that outgoing connections take theirs from, so that it is still free after a restart. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(randomInt(10_000, 30_000), '127.0.0.1');
  const isFree = await once(server, 'listening').then(
    () => true,
    () => false,
  );
  if (!isFree) return freePort();
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
