import assert from 'node:assert/strict';
import { Rig } from './rig.js';
import { percentile, spread } from './timing.js';

const CLIENTS = 32;
const WAITING_RUNS = 2000;
const MODEL_DELAY_MS = 20_000;
const MOST_MEGABYTES = 1000;
const SOAK_RUNS = 20_000;
const SOAK_PARTS = 10;
const MOST_GROWTH = 1.15;

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export function steps(): Promise<void> {
  return Rig.use(async (rig) => {
    await rig.load(1000, CLIENTS, { steps: 5 });
    await rig.load(200, 1, { steps: 5 });
    console.log(`Step gap, one run at a time: ${spread(rig.model.gaps)}`);
    const seconds = await rig.load(2000, CLIENTS, { steps: 5 });
    console.log(`Five-step runs a second, ${CLIENTS} clients: ${Math.round(2000 / seconds)}`);
    for (const count of [10, 100, 1000]) {
      await rig.sql('TRUNCATE runs CASCADE');
      await rig.load(1, 1, { steps: count });
      const [{ bytes }] = await rig.sql('SELECT sum(pg_column_size(steps.*)) AS bytes FROM steps');
      const late = percentile(rig.model.gaps.slice(-10), 0.5).toFixed(2);
      console.log(`A run of ${count} steps: ${Math.round(bytes / 1000)} kB of rows, last ten gaps p50 ${late} ms`);
    }
  });
}

export function waiting(): Promise<void> {
  const measure = async (rig: Rig) => {
    const idle = rig.megabytes();
    let [peak, mostWaiting] = [idle, 0];
    const watch = setInterval(() => {
      const now = rig.megabytes();
      if (sum(now) > sum(peak)) peak = now;
      mostWaiting = Math.max(mostWaiting, rig.model.waiting);
    }, 500);
    const task = { steps: 1, delayMs: MODEL_DELAY_MS };
    const seconds = await rig.load(WAITING_RUNS, WAITING_RUNS, task).finally(() => clearInterval(watch));
    console.log(
      `${mostWaiting} runs waited at once, with open streams. Two replies of 20 s took ${seconds.toFixed(1)} s`,
    );
    console.log(`API + worker: ${idle.join(' + ')} MB idle, ${peak.join(' + ')} MB at the peak`);
    assert.equal(mostWaiting, WAITING_RUNS);
    assert(sum(peak) < MOST_MEGABYTES, `That is not under ${MOST_MEGABYTES} MB.`);
  };
  return Rig.use(measure, { WORKER_CONCURRENCY: String(WAITING_RUNS) });
}

export function soak(): Promise<void> {
  return Rig.use(async (rig) => {
    const totals: number[] = [];
    for (let part = 1; part <= SOAK_PARTS; part++) {
      await rig.load(SOAK_RUNS / SOAK_PARTS, CLIENTS, { steps: 2 });
      const now = rig.megabytes();
      totals.push(sum(now));
      console.log(`API + worker after ${(part * SOAK_RUNS) / SOAK_PARTS} runs: ${now.join(' + ')} MB`);
    }
    // The first part fills the heap and the caches.
    assert(Math.max(...totals.slice(-3)) < Math.max(...totals.slice(1, 4)) * MOST_GROWTH, 'Memory keeps growing.');
  });
}
