// What a SchemaChecker's processes run.
import { MissingRefError } from 'ajv';
import type { JsonSchema } from '#llm';
import { compileUnlimited } from './json-schema.js';

export interface Check {
  schema: JsonSchema;
  /** Absent when only the schema is to be judged. */
  subject?: { name: string; value: unknown };
}

export default function check({ schema, subject }: Check): string | undefined {
  try {
    const findProblem = compileUnlimited(schema, subject?.name ?? '');
    // Trying a value is what shows a schema that refers only to itself.
    const problem = findProblem(subject ? subject.value : {});
    return subject && problem;
  } catch (error) {
    if (error instanceof MissingRefError) return 'a $ref leads outside the schema, or to nothing';
    return error instanceof RangeError ? 'its references go round in a circle' : (error as Error).message;
  }
}
