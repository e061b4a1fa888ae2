import { setTimeout as sleep } from 'node:timers/promises';
import { isInputRequiredResult } from '@modelcontextprotocol/client';
import { backoff } from '#core';
import { McpFailure } from './failure.js';

const MOST_RETRIES = 5;
const FIRST_PAUSE_MS = 100;

/** A result that holds only a `requestState` asks for the call again, with that state. One that asks a question can't be served. */
export async function untilComplete(
  send: (requestState?: string) => Promise<unknown>,
  signal: AbortSignal,
): Promise<unknown> {
  let result = await send();
  for (let retries = 0; isInputRequiredResult(result); retries++) {
    if (Object.keys(result.inputRequests ?? {}).length)
      throw new McpFailure('lost', 'it asked for further input, which is not supported');
    if (retries === MOST_RETRIES) throw new McpFailure('refused', `it put the call off ${retries + 1} times`);
    await sleep(backoff(retries + 1, FIRST_PAUSE_MS), undefined, { signal });
    result = await send(result.requestState);
  }
  return result;
}
