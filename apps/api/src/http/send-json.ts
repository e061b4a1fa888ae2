import type { Response } from 'express';
import { isObject } from '#core';
import { untilRead } from './slow-readers.js';
import { whileConnected } from './while-connected.js';

const BURST_CHARACTERS = 64_000;

/** Sends JSON of any length. An async iterable in it is a list, whose items are asked for as fast as the client reads. */
export async function sendJson(response: Response, bodyFor: (signal: AbortSignal) => object): Promise<void> {
  await whileConnected(response, async (signal) => {
    // Nothing is sent before the first burst, so a short body that fails still gets its error status.
    let unsent = '';
    response.type('json');
    for await (const piece of piecesOf(bodyFor(signal))) {
      unsent += piece;
      if (unsent.length < BURST_CHARACTERS) continue;
      response.write(unsent);
      unsent = '';
      await untilRead(response, signal);
    }
    response.end(unsent);
  });
}

function isLazyList(value: unknown): value is AsyncIterable<unknown> {
  return isObject(value) && Symbol.asyncIterator in value;
}

async function* piecesOf(value: unknown): AsyncGenerator<string> {
  let separator = '';
  if (isLazyList(value)) {
    yield '[';
    for await (const item of value) {
      yield separator;
      yield* piecesOf(item);
      separator = ',';
    }
    yield ']';
  } else if (isObject(value) && Object.values(value).some(isLazyList)) {
    yield '{';
    for (const [key, field] of Object.entries(value)) {
      if (field === undefined) continue;
      yield `${separator}${JSON.stringify(key)}:`;
      yield* piecesOf(field);
      separator = ',';
    }
    yield '}';
  } else yield JSON.stringify(value);
}
