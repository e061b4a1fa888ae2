import { Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import type { Response } from 'express';
import { untilRead } from './slow-readers.js';

test("beyond 500 unread responses of one user, the oldest is closed, and nobody else's", async () => {
  const left = new AbortController();
  const waits: Promise<void>[] = [];
  function stall(userId: string) {
    const response = Object.assign(new Writable({ highWaterMark: 1, write() {} }), { req: { user: { userId } } });
    response.write('unread');
    waits.push(untilRead(response as unknown as Response, AbortSignal.any([left.signal])));
    return response;
  }
  const responses = [stall('other'), ...Array.from({ length: 502 }, () => stall('heavy'))];
  await nextTurn();
  expect(responses.flatMap(({ destroyed }, index) => (destroyed ? index : []))).toEqual([1, 2]);
  left.abort();
  await Promise.allSettled(waits);
});
