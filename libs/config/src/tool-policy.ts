import { z } from 'zod';

const BINDING = /^end_user\.(id|attributes\..+)$/;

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
    background: z.boolean(),
  })
  .partial();

export type ToolPolicy = z.output<typeof toolPolicySchema>;
