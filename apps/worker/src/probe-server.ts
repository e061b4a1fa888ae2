import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Config } from '#config';
import type { Refusal } from '#core';
import { findMetricsRefusal, Health, listen } from '#platform';
import { Metrics } from '#telemetry';

/** A worker's `/health` and `/metrics`, on `WORKER_PORT` if that is set. */
@Injectable()
export class ProbeServer implements OnModuleInit, OnApplicationShutdown {
  private readonly server = createServer((request, response) => void this.answer(request, response));

  constructor(
    private readonly config: Config,
    private readonly health: Health,
    private readonly metrics: Metrics,
  ) {}

  async onModuleInit(): Promise<void> {
    const { HOST, WORKER_PORT } = this.config.env;
    if (WORKER_PORT !== undefined) await listen(this.server, HOST, WORKER_PORT, 'WORKER_PORT');
  }

  onApplicationShutdown(): void {
    this.server.close().closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const send = (status: number, body: object): void =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const [path] = (request.url ?? '').split('?');
    const refusal = path === '/metrics' && findMetricsRefusal(request, this.config);
    if (refusal) return send(401, { error: { status: 401, code: refusal.code, message: refusal.message } });
    if (path === '/metrics')
      return void response
        .writeHead(200, { 'content-type': this.metrics.contentType })
        .end(await this.metrics.render());
    if (path !== '/health') return send(404, { error: { status: 404, code: 'not_found', message: 'No such route.' } });
    await this.health.check().then(
      (body) => send(200, body),
      ({ code, message, details }: Refusal) => send(503, { error: { status: 503, code, message, details } }),
    );
  }
}
