import { Rig } from './rig.js';

const RUNS = 1500;
const CLIENTS = 32;

/** Runs a second with one worker and with two, and from each part's CPU time, the rate that would fill a core of it. */
export function scale(): Promise<void> {
  return Rig.use(async (rig) => {
    for (const workers of [1, 2]) {
      if (workers > 1) await rig.addWorker();
      // Only to warm up.
      await rig.load(RUNS, CLIENTS, { steps: 5 });
      const before = rig.cpuSeconds();
      const seconds = await rig.load(RUNS, CLIENTS, { steps: 5 });
      console.log(`Workers: ${workers}. Five-step runs a second: ${Math.round(RUNS / seconds)}`);
      for (const [part, after] of Object.entries(rig.cpuSeconds())) {
        const ms = (1000 * (after - before[part])) / RUNS;
        console.log(
          `  ${part}: ${ms.toFixed(1)} ms of CPU a run, so a core is full at ${Math.round(1000 / ms)} a second`,
        );
      }
    }
  });
}
