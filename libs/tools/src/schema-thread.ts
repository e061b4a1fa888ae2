// What a CheckThread runs. It says when it is ready, and then answers each check with a problem or undefined.
import { parentPort } from 'node:worker_threads';
import { MissingRefError } from 'ajv';
import type { Check } from './check-thread.js';
import { compileUnlimited } from './json-schema.js';

function answer({ schema, subject }: Check): string | undefined {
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

parentPort?.on('message', (check: Check) => parentPort?.postMessage(answer(check)));
parentPort?.postMessage('ready');
