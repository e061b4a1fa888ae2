import { z } from 'zod';
import { agentName } from './agents.js';
import { functionOf } from './functions.js';
import type { Workflow } from './workflow.types.js';

const workflowSchema = z.strictObject({
  name: agentName.describe('What it is started by.'),
  description: z.string().optional().describe('Shown in the console.'),
  input: z
    .instanceof(z.ZodType, { error: 'must be a schema of Zod 4' })
    .optional()
    .describe('A Zod schema for its input.'),
  run: functionOf<Workflow['run']>().describe('Is given the input and `flow`, and returns the output.'),
});

export const workflowsSchema = z
  .array(workflowSchema)
  .refine((workflows) => new Set(workflows.map(({ name }) => name)).size === workflows.length, 'two have one name')
  .default([]);

// A workflow's runs are stored as those of an agent with a name that no agent can have. So staff's lists, approvals,
// webhooks and usage need no second case.
const PREFIX = 'workflow:';

export const agentNameOf = (workflow: string): string => PREFIX + workflow;

export function workflowIn(agent: string | null | undefined): string | undefined {
  return agent?.startsWith(PREFIX) ? agent.slice(PREFIX.length) : undefined;
}
