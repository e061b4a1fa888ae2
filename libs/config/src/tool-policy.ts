import { z } from 'zod';

const BINDING = /^end_user\.(id|attributes\..+)$/;
const POINTER = /^\/(?:[^~]|~[01])+$/;

/** What the operator rules about a tool, wherever it is defined. */
export const toolPolicySchema = z
  .strictObject({
    approval: z.union(
      [z.boolean(), z.strictObject({ when: z.looseObject({}) })],
      'must be true, false or {"when": a JSON Schema}',
    ),
    approver: z.enum(['staff', 'user']),
    bind: z.record(z.string().min(1), z.string().regex(BINDING, 'must be "end_user.id" or "end_user.attributes.NAME"')),
    visible: z.boolean(),
    sources: z.record(
      z.string().regex(POINTER, 'a key is a JSON Pointer, such as "/to" or "/cc/*"'),
      z.array(z.string().regex(/^[\w-]+$/, 'must be a kind of source or the name of a tool')).min(1),
    ),
    background: z.boolean(),
  })
  .partial();

export type ToolPolicy = z.output<typeof toolPolicySchema>;
