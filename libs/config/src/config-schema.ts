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
  models: z
    .record(z.string().min(1), modelSchema)
    .default({})
    .describe('Models by names of your own, which can be used wherever a model is named.'),
  codeTools: z.array(codeToolSchema).default([]).describe('Tools from `defineTool`.'),
  httpTools: z.record(toolName, httpToolSchema).default({}).describe('Tools behind an address, by name.'),
  clientTools: z.record(toolName, clientToolSchema).default({}).describe("Tools that the user's page runs, by name."),
  mcpServers: z
    .record(mcpServerName, mcpServerSchema)
    .default({})
    .describe('MCP servers by name. Their tools are named `SERVER__TOOL`.'),
  openapi: z
    .record(mcpServerName, openApiSchema)
    .default({})
    .describe('OpenAPI descriptions by name. Their operations are tools named `NAME__OPERATION`.'),
  connections: z
    .record(agentName, connectionSchema)
    .default({})
    .describe("Services at which tools act with a user's own account, by name."),
  tools: z
    .record(toolName, toolPolicySchema)
    .default({})
    .describe("The policy of any tool, by its name. It overrides the same keys in the tool's definition."),
  knowledge: z
    .record(
      agentName,
      z.strictObject({
        description: z.string().default('').describe('Tells the model what the base holds.'),
        perTenant: z.boolean().optional().describe('Gives each tenant documents of its own.'),
      }),
    )
    .default({})
    .describe('Knowledge bases, by name.'),
  agents: z.record(agentName, agentSchema).default({}).describe('Agents, by name.'),
  workflows: workflowsSchema.describe('Workflows from `defineWorkflow`.'),
  endUsers: endUsersSchema.optional().describe('Lets the tokens of your own sign-in speak for end users.'),
  webhooks: webhooksSchema.describe('Receivers of events.'),
  redact: redactSchema.describe(
    '`"card_numbers"`, and functions from text to text. They run on what users and tools say, before it is stored.',
  ),
});

/** The config as it is written. */
export type WrittenConfig = Omit<z.input<typeof fileSchema>, 'mcpServers'> & {
  mcpServers?: Record<string, WrittenMcpServer>;
};
export type ConfigFile = z.output<typeof fileSchema>;
