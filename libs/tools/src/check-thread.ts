import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { builtFile } from '#config';
import type { JsonSchema } from '#llm';

const PATIENCE_MS = 2000;
const HEAP_MB = 256;

export interface Check {
  schema: JsonSchema;
  /** Absent when only the schema is to be judged. */
  subject?: { name: string; value: unknown };
}

/** A thread that does one check at a time. It is ended if that overruns or is cancelled, and the next starts anew. */
export class CheckThread {
  private worker?: Worker;

  async run(check: Check, signal: AbortSignal): Promise<string | undefined> {
    const worker = this.worker ?? (await this.start());
    signal.throwIfAborted();
    const stop = (): void => void this.end();
    const timer = setTimeout(stop, PATIENCE_MS);
    signal.addEventListener('abort', stop);
    const answer = await ask(worker, check);
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
    if (answer) return answer.problem;
    await this.end();
    signal.throwIfAborted();
    return `checking it takes over ${PATIENCE_MS / 1000} s or ${HEAP_MB} MB`;
  }

  async end(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    await worker?.terminate();
  }

  private async start(): Promise<Worker> {
    const entry = builtFile('libs/tools/src/schema-thread.js');
    const worker = new Worker(entry, { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: HEAP_MB } });
    await once(worker, 'message');
    // An error, such as running out of memory, is followed by the exit that `ask` waits for.
    worker.on('error', () => undefined).unref();
    this.worker = worker;
    return worker;
  }
}

/** Gives nothing if the thread ends before it answers. */
function ask(worker: Worker, check: Check): Promise<{ problem?: string } | undefined> {
  return new Promise((resolve) => {
    const onExit = (): void => resolve(undefined);
    worker.once('exit', onExit).once('message', (problem?: string) => {
      worker.off('exit', onExit);
      resolve({ problem });
    });
    worker.postMessage(check);
  });
}
