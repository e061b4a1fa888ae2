import type { JsonSchema } from '#llm';
import { compileUnlimited } from '../json-schema.js';
import { withTimeLimit } from '../time-limit.js';
import type { ToolDefinition } from '../tool.types.js';

/**
 * Checks arguments against the schema as the server sent it, compiled on first use. The server checks them too, so
 * it is left to judge alone if the schema is one that we can't compile, or a pattern in it takes too long.
 */
export function lenientCheck(schema: JsonSchema): ToolDefinition['findProblem'] {
  let check: ToolDefinition['findProblem'] | undefined;
  return (args) => {
    try {
      check ??= withTimeLimit(schema, compileUnlimited(schema, 'arguments'), undefined);
      return check(args);
    } catch {
      check ??= () => undefined;
      return undefined;
    }
  };
}
