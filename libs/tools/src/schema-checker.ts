import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Semaphore } from '#core';
import type { JsonSchema } from '#llm';
import { type Check, CheckThread } from './check-thread.js';

export const MAX_SCHEMA_BYTES = 32_000;
const THREADS = 4;

/** Whom a check is for. If `signal` aborts, the check is dropped and throws its reason. */
export interface Asker {
  userId: string;
  signal: AbortSignal;
}

/**
 * Checks with schemas that API callers wrote. A pattern or a web of references can take for ever, so the work is
 * done on threads that can be ended. A user has one of them at a time.
 */
@Injectable()
export class SchemaChecker implements OnApplicationShutdown {
  private readonly slots = new Semaphore({ inAll: THREADS, forOneUser: 1 });
  private readonly threads = Array.from({ length: THREADS }, () => new CheckThread());
  /** Each with its last user, the latest last. So the others start only when several users check at once. */
  private readonly idle = this.threads.map((thread) => ({ thread, userId: '' }));

  /** What is wrong with the schema itself. */
  findFault(asker: Asker, schema: JsonSchema): Promise<string | undefined> {
    if (Buffer.byteLength(JSON.stringify(schema)) > MAX_SCHEMA_BYTES)
      return Promise.resolve(`it is over ${MAX_SCHEMA_BYTES} bytes`);
    return this.run(asker, { schema });
  }

  /** What is wrong with a value, which the answer calls `name`. */
  findProblem(asker: Asker, schema: JsonSchema, value: unknown, name: string): Promise<string | undefined> {
    return this.run(asker, { schema, subject: { name, value } });
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all(this.threads.map((thread) => thread.end()));
  }

  private run({ userId, signal }: Asker, check: Check): Promise<string | undefined> {
    const onIdleThread = (): Promise<string | undefined> => {
      const thread = this.takeThread(userId);
      return thread.run(check, signal).finally(() => this.idle.push({ thread, userId }));
    };
    return this.slots.take(userId, onIdleThread, signal);
  }

  /** The user's own if it is idle, so that one whose checks end threads also waits for their restarts. */
  private takeThread(userId: string): CheckThread {
    const own = this.idle.findLastIndex((entry) => entry.userId === userId);
    const [taken] = this.idle.splice(own >= 0 ? own : this.idle.length - 1, 1);
    return (taken as { thread: CheckThread }).thread;
  }
}
