import { z } from 'zod';
import { functionOf } from './functions.js';
import type { ApprovalFunction } from './functions.types.js';

const BINDING = /^end_user\.(id|tenant|(attributes|private)\..+)$/;
const POINTER = /^\/(?:[^~]|~[01])+$/;

/** What the operator rules about a tool, wherever it is defined. */
export const toolPolicySchema = z
  .strictObject({
    approval: z
      .union(
        [z.boolean(), z.strictObject({ when: z.looseObject({}) }), functionOf<ApprovalFunction>()],
        'must be true, false, {"when": a JSON Schema} or a function',
      )
      .describe(
        'Whether a call waits for a decision: true, a function, or `{when}` with a JSON Schema that its arguments fit.',
      ),
    approver: z
      .enum(['staff', 'user'])
      .describe("By default `staff`. With `user`, the session's user may confirm it too."),
    bind: z
      .record(
        z.string().min(1),
        z
          .string()
          .regex(
            BINDING,
            'must be "end_user.id", "end_user.tenant", "end_user.attributes.NAME" or "end_user.private.NAME"',
          ),
      )
      .describe(
        "Fills parameters with `end_user.id`, `end_user.tenant`, `end_user.attributes.NAME` or `end_user.private.NAME`, out of the model's reach.",
      ),
    visible: z
      .boolean()
      .describe("Shows the end user the arguments, but for private ones, and the result or the error's code."),
    sources: z
      .record(
        z.string().regex(POINTER, 'a key is a JSON Pointer, such as "/to" or "/cc/*"'),
        z.array(z.string().regex(/^[\w-]+$/, 'must be a kind of source or the name of a tool')).min(1),
      )
      .describe('Where the value at each JSON Pointer must come from.'),
    background: z.boolean().describe('Lets the conversation go on while the call waits.'),
  })
  .partial();

export type ToolPolicy = z.output<typeof toolPolicySchema>;
