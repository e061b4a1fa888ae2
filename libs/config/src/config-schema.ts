import { z } from 'zod';
import { agentName, agentSchema } from './agents.js';
import { codeToolSchema, toolName } from './code-tool.js';
import { connectionSchema } from './connection-schema.js';
import { endUsersSchema } from './end-users.js';
import { modelSchema } from './models.js';
import { openApiSchema } from './openapi.js';
import {
  clientToolSchema,
  httpToolSchema,
  mcpServerName,
  mcpServerSchema,
  type WrittenMcpServer,
} from './outside-tools.js';
import { redactSchema } from './redaction.js';
import { toolPolicySchema } from './tool-policy.js';
import { webhooksSchema } from './webhooks.js';
import { workflowsSchema } from './workflows.js';

export const fileSchema = z.strictObject({
  models: z.record(z.string().min(1), modelSchema).default({}),
  codeTools: z.array(codeToolSchema).default([]),
  httpTools: z.record(toolName, httpToolSchema).default({}),
  clientTools: z.record(toolName, clientToolSchema).default({}),
  mcpServers: z.record(mcpServerName, mcpServerSchema).default({}),
  openapi: z.record(mcpServerName, openApiSchema).default({}),
  connections: z.record(agentName, connectionSchema).default({}),
  tools: z.record(toolName, toolPolicySchema).default({}),
  knowledge: z
    .record(agentName, z.strictObject({ description: z.string().default(''), perTenant: z.boolean().optional() }))
    .default({}),
  agents: z.record(agentName, agentSchema).default({}),
  workflows: workflowsSchema,
  endUsers: endUsersSchema.optional(),
  webhooks: webhooksSchema,
  redact: redactSchema,
});

/** The config as it is written. */
export type WrittenConfig = Omit<z.input<typeof fileSchema>, 'mcpServers'> & {
  mcpServers?: Record<string, WrittenMcpServer>;
};
export type ConfigFile = z.output<typeof fileSchema>;
