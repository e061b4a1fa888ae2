import { createContext, Script } from 'node:vm';
import type { JsonSchema } from '#llm';

const CHECK_MS = 100;
/** Without these keywords, a check's time grows only in line with the value. */
const MAY_BE_SLOW = /"(?:pattern|patternProperties|format|uniqueItems|\$ref|\$dynamicRef)":/;

export const TOO_SLOW = `Checking them takes over ${CHECK_MS} ms, so make them shorter or simpler`;

type ValueCheck = (value: unknown) => string | undefined;

let runner: { script: Script; context: object } | undefined;

/** Stops a check of a model's arguments that overruns, and gives `verdict` in its place. */
export function withTimeLimit(schema: JsonSchema, check: ValueCheck, verdict: string | undefined): ValueCheck {
  if (!MAY_BE_SLOW.test(JSON.stringify(schema))) return check;
  return (value) => {
    // A script's timeout is the one thing that interrupts a regular expression on this thread.
    runner ??= { script: new Script('work()'), context: createContext() };
    const context = Object.assign(runner.context, { work: () => check(value) });
    try {
      return runner.script.runInContext(context, { timeout: CHECK_MS }) as string | undefined;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      return verdict;
    }
  };
}
