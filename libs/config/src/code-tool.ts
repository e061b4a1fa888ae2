import { z } from 'zod';
import { functionOf } from './functions.js';
import { connection, MAX_COMMAND_TOOL_SECONDS } from './outside-tools.js';
import { toolPolicySchema } from './tool-policy.js';

export const toolName = z.string().regex(/^[\w-]{1,64}$/, 'a name is 1 to 64 letters, digits, "_" or "-"');

/** What `defineTool` gives. It is checked at the start too, since JavaScript has no compiler to do so. */
export const codeToolSchema = z.strictObject({
  name: toolName,
  description: z.string().min(1),
  parameters: z.instanceof(z.ZodObject, { error: 'must be a z.object({…}), of Zod 4' }),
  run: functionOf<(args: unknown, context: unknown) => unknown>(),
  connection,
  idempotent: z.boolean().optional(),
  timeout: z.number().positive().max(MAX_COMMAND_TOOL_SECONDS).optional(),
  ...toolPolicySchema.shape,
});
