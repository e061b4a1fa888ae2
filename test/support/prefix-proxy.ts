import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';

/** A reverse proxy that serves `target` under `prefix`, and nothing else. It cuts the prefix off, and names it. */
export async function startPrefixProxy(target: string, prefix: string) {
  const server = createServer((request, response) => {
    if (!`${request.url}/`.startsWith(`${prefix}/`)) return void response.writeHead(404).end();
    const headers = { ...request.headers, 'x-forwarded-prefix': prefix };
    const url = target + request.url!.slice(prefix.length);
    const upstream = forward(url, { method: request.method, headers, agent: false }, (answer) => {
      response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
      answer.on('error', () => response.destroy()).pipe(response);
    });
    upstream.on('error', () => (response.headersSent ? response.destroy() : response.writeHead(502).end('Down.')));
    response.on('close', () => upstream.destroy());
    request.pipe(upstream);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`,
    cut: () => server.closeAllConnections(),
    stop: () => server.close().closeAllConnections(),
  };
}
