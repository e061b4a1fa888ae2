import { once } from 'node:events';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { JsonSchema } from '#llm';

export const MAX_SCHEMA_BYTES = 32_000;
const PATIENCE_MS = 2000;
const HEAP_MB = 256;

export interface Check {
  schema: JsonSchema;
  /** Absent when only the schema is to be judged. */
  subject?: { name: string; value: unknown };
}

/**
 * Checks with schemas that API callers wrote. A pattern or a web of references can take for ever, so the work is
 * done on a thread of its own, one check at a time, and the thread is ended if it overruns.
 */
@Injectable()
export class SchemaChecker implements OnApplicationShutdown {
  private thread?: Promise<Worker>;
  private lastInLine: Promise<unknown> = Promise.resolve();

  /** What is wrong with the schema itself. */
  findFault(schema: JsonSchema): Promise<string | undefined> {
    if (Buffer.byteLength(JSON.stringify(schema)) > MAX_SCHEMA_BYTES)
      return Promise.resolve(`it is over ${MAX_SCHEMA_BYTES} bytes`);
    return this.enqueue({ schema });
  }

  /** What is wrong with a value, which the answer calls `name`. */
  findProblem(schema: JsonSchema, value: unknown, name: string): Promise<string | undefined> {
    return this.enqueue({ schema, subject: { name, value } });
  }

  async onApplicationShutdown(): Promise<void> {
    await this.endThread();
  }

  private enqueue(check: Check): Promise<string | undefined> {
    const result = this.lastInLine.then(() => this.run(check));
    this.lastInLine = result.catch(() => (this.thread = undefined));
    return result;
  }

  private async run(check: Check): Promise<string | undefined> {
    const thread = await (this.thread ??= startThread());
    try {
      thread.postMessage(check);
      const [answer] = (await once(thread, 'message', { signal: AbortSignal.timeout(PATIENCE_MS) })) as [
        string | undefined,
      ];
      return answer;
    } catch {
      await this.endThread();
      return `checking it takes over ${PATIENCE_MS / 1000} s or ${HEAP_MB} MB`;
    }
  }

  private async endThread(): Promise<void> {
    const { thread } = this;
    this.thread = undefined;
    await (await thread)?.terminate();
  }
}

async function startThread(): Promise<Worker> {
  // A thread runs only built code, even when the rest is loaded from its source by a test.
  const entry = join(
    dirname(createRequire(import.meta.url).resolve('agentcore/package.json')),
    'dist/libs/tools/src/schema-thread.js',
  );
  const thread = new Worker(entry, { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: HEAP_MB } });
  await once(thread, 'message');
  return thread;
}
