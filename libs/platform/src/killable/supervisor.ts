// The root of a process for killable work. A thread does the work, so that this one is free to hold it to its limits.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Answer, Limits } from './killable-work.js';

const WATCH_MS = 20;

const { module, seconds, memoryMb } = JSON.parse(process.argv[2] as string) as Limits & { module: string };
const thread = new Worker(new URL('./work-thread.js', import.meta.url), {
  workerData: module,
  // Above the limit, so that the watch comes first.
  resourceLimits: { maxOldGenerationSizeMb: 2 * memoryMb },
});
const ready = once(thread, 'message').then(() => thread.on('message', answer));
let watch: NodeJS.Timeout | undefined;

function answer(given: Answer<unknown>): void {
  clearInterval(watch);
  process.send?.(given);
}

function begin(job: unknown): void {
  const deadline = performance.now() + seconds * 1000;
  watch = setInterval(() => {
    if (process.memoryUsage.rss() > memoryMb * 2 ** 20) answer({ exceeded: 'memory' });
    else if (performance.now() > deadline) answer({ exceeded: 'time' });
  }, WATCH_MS);
  thread.postMessage(job);
}

// Ctrl-C reaches the whole group, and the server that is stopping still needs its answer.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
process.on('message', (job) => void ready.then(() => begin(job)));
