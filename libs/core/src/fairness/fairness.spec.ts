import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Slices } from './slices.js';
import { Semaphore } from './semaphore.js';

test("a newcomer goes before the rest of another user's tasks, and a cancelled task never starts", async () => {
  const turns = new Semaphore({ inAll: 1, forOneUser: 1 });
  const started: string[] = [];
  const take = (name: string, signal?: AbortSignal) => turns.take(name[0]!, async () => started.push(name), signal);
  const cancel = new AbortController();
  const all = Promise.allSettled([take('a1'), take('a2', cancel.signal), take('a3'), take('a4'), take('b1')]);
  cancel.abort('cancelled');
  expect((await all)[1]).toEqual({ status: 'rejected', reason: 'cancelled' });
  expect(started).toEqual(['a1', 'b1', 'a3', 'a4']);
});

test('whatever fails or is cancelled, every task settles and no limit is passed', async () => {
  const task = fc.record({ user: fc.constantFrom('a', 'b', 'c'), fate: fc.constantFrom('ok', 'fails', 'cancelled') });
  const property = fc.asyncProperty(fc.array(task, { maxLength: 20 }), async (tasks) => {
    const turns = new Semaphore({ inAll: 3, forOneUser: 2 });
    const running: string[] = [];
    const outcomes = tasks.map(({ user, fate }) => {
      const cancel = new AbortController();
      if (fate === 'cancelled') setImmediate(() => cancel.abort());
      const work = async () => {
        running.push(user);
        const isWithinLimits = running.length <= 3 && running.filter((other) => other === user).length <= 2;
        await nextLoopTurn();
        running.splice(running.indexOf(user), 1);
        if (fate === 'fails' && isWithinLimits) throw new Error('Failed.');
        return isWithinLimits;
      };
      return turns.take(user, work, cancel.signal).catch(() => fate !== 'ok');
    });
    expect(await Promise.all(outcomes)).not.toContain(false);
  });
  await fc.assert(property, { seed: 12, numRuns: 200 });
});

test('endless work lets the event loop turn, and stops when it is cancelled', async () => {
  function* endless() {
    for (;;) yield;
  }
  const cancel = new AbortController();
  setImmediate(() => cancel.abort('cancelled'));
  await expect(new Slices('a', cancel.signal).run(endless())).rejects.toBe('cancelled');
});
