import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { invalidField } from '#core';
import type { JsonSchema } from '#llm';
import { KillableWork } from '#platform';
import type { Check } from './schema-work.js';

export const MAX_SCHEMA_BYTES = 32_000;
const LIMITS = { seconds: 2, memoryMb: 256 };

/** Whom a check is for. If `signal` aborts, the check is dropped and throws its reason. */
export interface Asker {
  userId: string;
  signal: AbortSignal;
}

/** Checks with schemas that API callers wrote, in which a pattern or a web of references can take for ever. */
@Injectable()
export class SchemaChecker implements OnApplicationShutdown {
  private readonly work = new KillableWork<Check, string | undefined>({
    module: 'libs/tools/src/schema-work.js',
    ...LIMITS,
    processes: 4,
    idleSeconds: 600,
  });

  /** Throws a Refusal unless a request's `output_schema` can be used. */
  async accept(asker: Asker, schema: JsonSchema): Promise<void> {
    const isTooLarge = Buffer.byteLength(JSON.stringify(schema)) > MAX_SCHEMA_BYTES;
    const fault = isTooLarge ? `it is over ${MAX_SCHEMA_BYTES} bytes` : await this.run(asker, { schema });
    if (fault) throw invalidField('output_schema', `output_schema can't be used: ${fault}.`);
  }

  /** What is wrong with a value, which the answer calls `name`. */
  findProblem(asker: Asker, schema: JsonSchema, value: unknown, name: string): Promise<string | undefined> {
    return this.run(asker, { schema, subject: { name, value } });
  }

  onApplicationShutdown(): void {
    this.work.close();
  }

  private async run({ userId, signal }: Asker, check: Check): Promise<string | undefined> {
    const answer = await this.work.run(userId, check, signal);
    return 'result' in answer ? answer.result : `checking it takes over ${LIMITS.seconds} s or ${LIMITS.memoryMb} MB`;
  }
}
