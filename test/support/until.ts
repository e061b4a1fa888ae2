import { setTimeout as sleep } from 'node:timers/promises';

type Falsy = false | null | undefined | 0 | '';

/** Polls until `probe` gives something truthy, and returns it. `what` completes "Timed out waiting for …". */
export async function until<T>(what: string, probe: () => T | Falsy | Promise<T | Falsy>, seconds = 20): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  for (let pause = 5; ; pause = Math.min(pause * 1.5, 100)) {
    const found = await probe();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Timed out after ${seconds} s waiting for ${what}.`);
    await sleep(pause);
  }
}
