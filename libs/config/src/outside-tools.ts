// The config file's entries for tools that run elsewhere: HTTP tools and MCP servers.
import { z } from 'zod';
import { headerValue, httpUrl } from './env.js';

// Node's fetch gives up on a server that is silent for this long.
const MAX_HTTP_TOOL_SECONDS = 300;
const MAX_COMMAND_TOOL_SECONDS = 86_400;

const headers = z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), headerValue).default({});

const httpTimeout = z.number().positive().max(MAX_HTTP_TOOL_SECONDS).optional();

export const httpToolSchema = z.strictObject({
  description: z.string().min(1),
  url: httpUrl,
  headers,
  parameters: z.looseObject({ type: z.literal('object') }).default({ type: 'object', properties: {} }),
  idempotent: z.boolean().default(false),
  approval: z.boolean().default(false),
  timeout: httpTimeout,
});

const mcpOverrideSchema = z.strictObject({ approval: z.boolean(), idempotent: z.boolean() }).partial();
const commandTimeout = z.number().positive().max(MAX_COMMAND_TOOL_SECONDS).optional();

// Other clients' files have a `type`, and an entry should work as it is pasted.
const mcpUrlSchema = z.strictObject({
  type: z.enum(['http', 'streamable-http']).optional(),
  url: httpUrl,
  headers,
  approval: z.boolean().default(false),
  timeout: httpTimeout,
  tools: z.record(z.string(), mcpOverrideSchema.extend({ timeout: httpTimeout })).default({}),
});

const withoutNul = z.string().refine((text) => !text.includes('\0'), 'must not hold U+0000');

const mcpCommandSchema = z.strictObject({
  type: z.literal('stdio').optional(),
  command: z.string({ error: 'a server needs a "command" or a "url"' }).min(1).pipe(withoutNul),
  args: z.array(withoutNul).default([]),
  env: z.record(z.string().regex(/^[^=\0]+$/), withoutNul).default({}),
  cwd: withoutNul.optional(),
  approval: z.boolean().default(false),
  timeout: commandTimeout,
  tools: z.record(z.string(), mcpOverrideSchema.extend({ timeout: commandTimeout })).default({}),
});

// A union would say only that neither kind fits.
export const mcpServerSchema = z.looseObject({}).transform((server, context) => {
  const { data, error } = ('url' in server ? mcpUrlSchema : mcpCommandSchema).safeParse(server);
  for (const issue of error?.issues ?? []) context.addIssue({ ...issue });
  return data ?? z.NEVER;
});

// With no "__" inside it and no "_" at its end, a tool's name shows which server it is from.
export const mcpServerName = z
  .string()
  .regex(/^(?=.{1,32}$)[a-z\d-]+(_[a-z\d-]+)*$/i, 'a name is 1 to 32 letters, digits or "-", with single "_" between');

export type HttpToolConfig = z.output<typeof httpToolSchema>;
export type McpUrlConfig = z.output<typeof mcpUrlSchema>;
export type McpCommandConfig = z.output<typeof mcpCommandSchema>;
export type McpServerConfig = McpUrlConfig | McpCommandConfig;
