import { setImmediate as nextLoopTurn, setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Semaphore } from '#core';
import { MB } from '#files';
import { whileConnected } from './while-connected.js';

/** A body that has held the event loop makes its sender's next one wait this many times as long. */
const REST_FACTOR = 8;
const LONGEST_REST_MS = 2000;
/** A sender who holds a slot must send this much in each period. */
const LEAST_PACE = { bytes: 10_000, ms: 10_000 };

/** A body of up to this size needs no slot. */
export const SMALL_BODY_BYTES = MB / 16;

/** What is to be done once a request's body is no longer needed. */
const endings = new WeakMap<Request, () => void>();
const inputs = new WeakMap<object, object[]>();
const parseTimes = new WeakMap<object, Promise<number>>();

/** Call it when a body has come whole. It is parsed and checked in this turn of the event loop. */
export function noteParsing(request: object): void {
  const startedAt = performance.now();
  parseTimes.set(
    request,
    nextLoopTurn().then(() => performance.now() - startedAt),
  );
}

/** Notes the DTO that was made of a body, which Nest holds for as long as the response lasts. */
export function noteInput(body: object, input: object): void {
  inputs.set(body, [...(inputs.get(body) ?? []), input]);
}

/** For a response that may last long. Afterwards the body and its DTO are empty. */
export function letGoOfBody({ req: request }: Response): void {
  const body = request.body as object;
  for (const held of inputs.has(body) ? [body, ...inputs.get(body)!] : []) {
    for (const field of Object.keys(held)) Reflect.deleteProperty(held, field);
  }
  request.body = undefined;
  endings.get(request)?.();
}

/** Bounds the bodies that are in memory. The others wait unread. */
@Injectable()
export class BodySlots {
  /** Largest first. One sender never has all the slots of a size. */
  private readonly sizes = [
    { above: 8 * MB, slots: new Semaphore({ inAll: 2, forOneUser: 1 }) },
    { above: MB, slots: new Semaphore({ inAll: 8, forOneUser: 2 }) },
    { above: SMALL_BODY_BYTES, slots: new Semaphore({ inAll: Infinity, forOneUser: 2 }) },
  ];

  /** Resolves when a body of this size may be read, or its client has left. The turn lasts until the body is let go. */
  take(sender: string, bytes: number, response: Response): Promise<void> {
    const slots = this.sizes.find(({ above }) => bytes > above)?.slots;
    if (!slots) return Promise.resolve();
    return new Promise((begin) => {
      const hold = async (): Promise<void> => {
        const ended = new Promise<void>((end) => {
          endings.set(response.req, end);
          response.once('close', end);
        });
        const watch = dropIfStalled(response.req);
        begin();
        await ended;
        clearInterval(watch);
        const busyMs = (await parseTimes.get(response.req)) ?? 0;
        await sleep(Math.min(busyMs * REST_FACTOR, LONGEST_REST_MS), undefined, { ref: false });
      };
      void whileConnected(response, (signal) => slots.take(sender, hold, signal)).finally(begin);
    });
  }
}

function dropIfStalled(request: Request): NodeJS.Timeout {
  let bytesBefore = request.socket.bytesRead;
  return setInterval(() => {
    const { bytesRead } = request.socket;
    if (!request.complete && bytesRead - bytesBefore < LEAST_PACE.bytes) request.destroy();
    bytesBefore = bytesRead;
  }, LEAST_PACE.ms).unref();
}
