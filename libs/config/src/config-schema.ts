import { z } from 'zod';
import { headerValue, httpUrl } from './env.js';
import { httpToolSchema, mcpServerName, mcpServerSchema } from './outside-tools.js';

const modelSchema = z.strictObject({
  model: z.string().min(1).optional(),
  baseUrl: httpUrl.optional(),
  apiKey: headerValue.optional(),
  style: z.enum(['responses', 'chat']).optional(),
});

const toolName = z.string().regex(/^[\w-]{1,64}$/, 'a name is 1 to 64 letters, digits, "_" or "-"');

export const fileSchema = z.strictObject({
  models: z.record(z.string().min(1), modelSchema).default({}),
  httpTools: z.record(toolName, httpToolSchema).default({}),
  mcpServers: z.record(mcpServerName, mcpServerSchema).default({}),
  /** Overrides for tools that are written in code, the built-in ones included. */
  tools: z.record(toolName, z.strictObject({ approval: z.boolean() })).default({}),
});

export type ModelConfig = z.output<typeof modelSchema>;
export type ConfigFile = z.output<typeof fileSchema>;
