import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';

/** An HTTP proxy that passes requests on to loopback servers, and refuses tunnels. It notes both. */
export class ForwardProxy {
  url = '';
  readonly requests: { target: string; credentials?: string }[] = [];

  private readonly server = createServer((request, response) => {
    const { url = '', method, headers } = request;
    this.requests.push({ target: url, credentials: headers['proxy-authorization'] });
    if (new URL(url).hostname !== '127.0.0.1') return void response.writeHead(403).end();
    const onward = forward(url, { method, headers, agent: false }, (answer) => {
      response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
      answer.pipe(response);
    });
    response.on('close', () => onward.destroy());
    request.pipe(onward.on('error', () => response.destroy()));
  }).on('connect', ({ url = '' }, socket) => {
    this.requests.push({ target: `CONNECT ${url}` });
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });

  get targets(): string[] {
    return this.requests.map(({ target }) => target);
  }

  async start(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }
}
