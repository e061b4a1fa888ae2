import { createContext, Script } from 'node:vm';
import type { JsonSchema } from '#llm';
import { compileSchema } from '../json-schema.js';
import type { ToolDefinition } from '../tool.types.js';

const CHECK_MS = 100;

/**
 * Checks arguments against the schema as the server sent it, compiled on first use. The server checks them too, so
 * it is left to judge alone if the schema is one that we can't compile, or a pattern in it takes too long.
 */
export function lenientCheck(schema: JsonSchema): ToolDefinition['findProblem'] {
  let check: ToolDefinition['findProblem'] | undefined;
  return (args) => {
    try {
      const compiled = (check ??= compileSchema(schema, 'arguments'));
      return withinTime(() => compiled(args));
    } catch {
      check ??= () => undefined;
      return undefined;
    }
  };
}

let runner: { script: Script; context: object } | undefined;

/** A script's timeout is the one thing that interrupts a regular expression on this thread. */
function withinTime<T>(work: () => T): T {
  runner ??= { script: new Script('work()'), context: createContext() };
  return runner.script.runInContext(Object.assign(runner.context, { work }), { timeout: CHECK_MS }) as T;
}
