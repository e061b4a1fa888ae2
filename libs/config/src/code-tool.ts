import { z } from 'zod';
import { functionOf } from './functions.js';
import { connection, MAX_COMMAND_TOOL_SECONDS } from './outside-tools.js';
import { toolPolicySchema } from './tool-policy.js';

export const toolName = z.string().regex(/^[\w-]{1,64}$/, 'a name is 1 to 64 letters, digits, "_" or "-"');

/** What `defineTool` gives. It is checked at the start too, since JavaScript has no compiler to do so. */
export const codeToolSchema = z.strictObject({
  name: toolName.describe('What the model calls it by.'),
  description: z.string().min(1).describe('Tells the model what it does.'),
  parameters: z.instanceof(z.ZodObject, { error: 'must be a z.object({…}), of Zod 4' }).describe('A `z.object`.'),
  run: functionOf<(args: unknown, context: unknown) => unknown>().describe(
    "Is given the arguments and the call's context, and returns the result.",
  ),
  connection,
  idempotent: z.boolean().optional().describe('Whether a call that a crash cut off may be started again.'),
  timeout: z
    .number()
    .positive()
    .max(MAX_COMMAND_TOOL_SECONDS)
    .optional()
    .describe('Seconds. By default `TOOL_TIMEOUT`.'),
  ...toolPolicySchema.shape,
});
