import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Response } from 'express';
import type { Caller } from '#auth';
import { callerOf } from '../auth/access.js';

/** Each holds one read of the database. A stream that is being read doesn't count. */
const MOST_STALLED_FOR_ONE_USER = 500;

/** By user, the responses that wait for their client. The longest wait is first. */
const stalledByUser = new Map<string, Set<Response>>();

/** Waits until the client has taken what was written. Throws if `signal` aborts first. */
export async function untilRead(response: Response, signal: AbortSignal): Promise<void> {
  // After a turn of the event loop, all that was queued is with the socket, or the socket is full.
  for (await nextTurn(); response.writableNeedDrain; await nextTurn()) await untilDrained(response, signal);
  signal.throwIfAborted();
}

async function untilDrained(response: Response, signal: AbortSignal): Promise<void> {
  const { userId } = callerOf(response.req) as Caller;
  const stalled = stalledByUser.get(userId) ?? new Set();
  stalledByUser.set(userId, stalled.add(response));
  const [longest = response] = stalled;
  if (stalled.size > MOST_STALLED_FOR_ONE_USER) {
    stalled.delete(longest);
    longest.destroy();
  }
  try {
    await once(response, 'drain', { signal });
  } finally {
    if (stalled.delete(response) && !stalled.size) stalledByUser.delete(userId);
  }
}
