import type { Response } from 'express';
import { untilRead } from './slow-readers.js';
import { whileConnected } from './while-connected.js';

const BURST_CHARACTERS = 64_000;

/** The JSON text before and after a list's items. */
export type Brackets = readonly [opening: string, closing: string];

/** Sends a list of any length as JSON, and asks for its batches no faster than the client reads. */
export async function sendList(
  response: Response,
  batches: (signal: AbortSignal) => AsyncIterable<object[]>,
  [opening, closing]: Brackets = ['[', ']'],
): Promise<void> {
  await whileConnected(response, async (signal) => {
    // Nothing is sent before the first burst, so a short list that fails still gets its error status.
    let unsent = opening;
    let separator = '';
    response.type('json');
    for await (const batch of batches(signal)) {
      for (const item of batch) {
        unsent += separator + JSON.stringify(item);
        separator = ',';
        if (unsent.length < BURST_CHARACTERS) continue;
        response.write(unsent);
        unsent = '';
        await untilRead(response, signal);
      }
    }
    response.end(unsent + closing);
  });
}
