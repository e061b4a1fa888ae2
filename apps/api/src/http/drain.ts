import type { Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';

const PATIENCE_MS = 3000;
const POLL_MS = 20;

/** On shutdown, lets requests in flight be answered. By now the streams have been told to end. */
@Injectable()
export class Drain implements BeforeApplicationShutdown {
  constructor(private readonly host: HttpAdapterHost) {}

  async beforeApplicationShutdown(): Promise<void> {
    const server = this.host.httpAdapter.getHttpServer() as Server;
    let isClosed = false;
    server.close(() => (isClosed = true));
    for (let waited = 0; !isClosed && waited < PATIENCE_MS; waited += POLL_MS) {
      await sleep(POLL_MS);
      server.closeIdleConnections();
    }
  }
}
