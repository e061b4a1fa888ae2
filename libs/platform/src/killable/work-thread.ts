// Says when it has loaded its module, and then answers each job with that module's default export.
import { parentPort, workerData } from 'node:worker_threads';

const { default: perform } = (await import(workerData as string)) as { default: (job: unknown) => unknown };

async function answer(job: unknown): Promise<void> {
  parentPort?.postMessage({ result: await perform(job) });
}

// A library may leave a promise of its own unhandled, beside the one that tells us of the same fault.
process.on('unhandledRejection', () => undefined);
parentPort?.on('message', (job) => void answer(job));
parentPort?.postMessage('ready');
