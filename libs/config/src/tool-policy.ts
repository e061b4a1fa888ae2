import { z } from 'zod';
import { functionOf } from './functions.js';
import type { ApprovalFunction } from './functions.types.js';

const BINDING = /^end_user\.(id|tenant|(attributes|private)\..+)$/;
const POINTER = /^\/(?:[^~]|~[01])+$/;

/** What the operator rules about a tool, wherever it is defined. */
export const toolPolicySchema = z
  .strictObject({
    approval: z.union(
      [z.boolean(), z.strictObject({ when: z.looseObject({}) }), functionOf<ApprovalFunction>()],
      'must be true, false, {"when": a JSON Schema} or a function',
    ),
    approver: z.enum(['staff', 'user']),
    bind: z.record(
      z.string().min(1),
      z
        .string()
        .regex(
          BINDING,
          'must be "end_user.id", "end_user.tenant", "end_user.attributes.NAME" or "end_user.private.NAME"',
        ),
    ),
    visible: z.boolean(),
    sources: z.record(
      z.string().regex(POINTER, 'a key is a JSON Pointer, such as "/to" or "/cc/*"'),
      z.array(z.string().regex(/^[\w-]+$/, 'must be a kind of source or the name of a tool')).min(1),
    ),
    background: z.boolean(),
  })
  .partial();

export type ToolPolicy = z.output<typeof toolPolicySchema>;
