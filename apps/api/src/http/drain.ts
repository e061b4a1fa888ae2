import type { Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { RequestHandler, Response } from 'express';
import { Refusal } from '#core';

const PATIENCE_MS = 3000;
const POLL_MS = 20;

/** On shutdown, lets requests in flight be answered. By now the streams have been told to end. */
@Injectable()
export class Drain implements BeforeApplicationShutdown {
  private readonly inFlight = new Set<Response>();
  private isDrained = false;

  constructor(private readonly host: HttpAdapterHost) {}

  /** A host's server goes on sending requests after we have closed. */
  readonly admit: RequestHandler = (_, response, next) => {
    if (this.isDrained) return next(new Refusal('unavailable', 'shutting_down', 'The server has stopped.'));
    this.inFlight.add(response);
    response.once('close', () => this.inFlight.delete(response));
    next();
  };

  async beforeApplicationShutdown(): Promise<void> {
    (this.host.httpAdapter.getHttpServer() as Server).close();
    for (let waited = 0; this.inFlight.size && waited < PATIENCE_MS; waited += POLL_MS) await sleep(POLL_MS);
    this.isDrained = true;
    for (const response of this.inFlight) response.destroy();
  }
}
