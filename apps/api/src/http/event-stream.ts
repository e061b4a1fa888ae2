import type { MessageEvent } from '@nestjs/common';
import { ApiOkResponse } from '@nestjs/swagger';
import type { Response } from 'express';
import { Observable } from 'rxjs';
import { letGoOfBody } from './body-slots.js';
import { untilRead } from './slow-readers.js';

const BURST_CHARACTERS = 64_000;

/** `@Sse` drops a client that is 4 MB behind. Here the producer waits instead, so there is no need to. */
export const PACED = { maxPendingDataLength: 0 };

export const HEARTBEAT = { comment: 'keep-alive' } as MessageEvent;

export function asMessage({ event, id, data }: { event: string; id?: string; data?: unknown }): MessageEvent {
  return event === 'heartbeat' ? HEARTBEAT : { type: event, id, data: JSON.stringify(data) };
}

export function ApiEventStream(example: string): MethodDecorator {
  return ApiOkResponse({
    description: 'Server-sent events.',
    content: { 'text/event-stream': { schema: { type: 'string', example } } },
  });
}

/** Feeds `@Sse`, which never pauses its producer, no faster than the client reads. Each `data` is a string. The request's body is gone by then. */
export function paced(
  response: Response,
  produce: (signal: AbortSignal) => AsyncIterable<MessageEvent>,
): Observable<MessageEvent> {
  letGoOfBody(response);
  return new Observable((subscriber) => {
    const controller = new AbortController();
    const { signal } = controller;
    const pump = async (): Promise<void> => {
      let burst = 0;
      for await (const event of produce(signal)) {
        gatherWrites(response);
        subscriber.next(event);
        burst += typeof event.data === 'string' ? event.data.length : 0;
        if (burst < BURST_CHARACTERS) continue;
        burst = 0;
        await untilRead(response, signal);
      }
    };
    pump().then(
      () => subscriber.complete(),
      (error: unknown) => subscriber.error(error),
    );
    return (): void => controller.abort('closed');
  });
}

/** Nest writes each frame by itself. This makes one packet of those that come in one turn of the event loop. */
function gatherWrites({ socket }: Response): void {
  if (!socket || socket.writableCorked) return;
  socket.cork();
  setImmediate(() => socket.uncork());
}
