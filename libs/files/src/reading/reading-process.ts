// The root of a reading process. A thread does the work, so that this one is free to hold it to its limits.
import { Worker } from 'node:worker_threads';
import { MB, READING_MEMORY_MB, READING_SECONDS } from '../limits.js';
import { Unreadable } from '../unreadable.js';
import type { Job, Outcome } from './messages.js';

const WATCH_MS = 20;

const thread = new Worker(new URL('./reading-thread.js', import.meta.url), {
  // Above the limit, so that the watch comes first.
  resourceLimits: { maxOldGenerationSizeMb: 2 * READING_MEMORY_MB },
});
let watch: NodeJS.Timeout | undefined;

function answer(outcome: Outcome): void {
  clearInterval(watch);
  process.send?.(outcome);
}

function giveUp(excess: string): void {
  const { cause, message } = Unreadable.tooLarge(excess);
  answer({ cause, message });
  void thread.terminate();
}

thread.on('message', answer);
process.on('disconnect', () => process.exit());
process.on('message', (job: Job) => {
  const deadline = performance.now() + READING_SECONDS * 1000;
  watch = setInterval(() => {
    if (process.memoryUsage.rss() > READING_MEMORY_MB * MB) giveUp(`it unpacks to over ${READING_MEMORY_MB} MB`);
    else if (performance.now() > deadline) giveUp(`reading it takes over ${READING_SECONDS} s`);
  }, WATCH_MS);
  thread.postMessage(job);
});
