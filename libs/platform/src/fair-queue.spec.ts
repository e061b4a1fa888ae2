import { expect, test } from '@jest/globals';
import { FairQueue } from './fair-queue.js';

test('users take turns, a failure frees its turn, and abandoned work never starts', async () => {
  const queue = new FairQueue(1);
  const started: string[] = [];
  const stop = new AbortController();
  const add = (name: string, signal?: AbortSignal) =>
    queue.run(name[0]!, () => (started.push(name), name === 'a1' ? Promise.reject(new Error()) : Promise.resolve()), signal);
  const all = Promise.allSettled([add('a1'), add('a2'), add('a3', stop.signal), add('a4'), add('b1'), add('b2')]);
  stop.abort();
  expect((await all).map(({ status }) => status[0]).join('')).toBe('rfrfff');
  expect(started).toEqual(['a1', 'b1', 'a2', 'b2', 'a4']);
});
