// The config file's entries for tools that run elsewhere: HTTP tools, client tools and MCP servers.
import { z } from 'zod';
import { headerValue, httpUrl } from './env.js';
import { toolPolicySchema } from './tool-policy.js';

// Node's fetch gives up on a server that is silent for this long.
const MAX_HTTP_TOOL_SECONDS = 300;
const MAX_WAIT_SECONDS = 30 * 86_400;
export const MAX_COMMAND_TOOL_SECONDS = 86_400;
export const MAX_SERVER_NAME_LENGTH = 32;

export const headers = z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), headerValue).default({});

export const connection = z.string().optional();

const secondsWithUnit = z
  .string()
  .regex(/^\d+(\.\d+)? ?m?s$/)
  .transform((text) => parseFloat(text) / (text.endsWith('ms') ? 1000 : 1));

function timeout(maxSeconds: number): z.ZodType<number, number | string> {
  const expected = `must be above 0 and at most ${maxSeconds} seconds, written like 90, "90s" or "1500ms"`;
  return z.union([z.number(), secondsWithUnit], expected).pipe(z.number().positive(expected).max(maxSeconds, expected));
}

export const httpTimeout = timeout(MAX_HTTP_TOOL_SECONDS).optional();

const waitTimeout = timeout(MAX_WAIT_SECONDS).optional();
const parameters = z.looseObject({ type: z.literal('object') }).default({ type: 'object', properties: {} });

export const httpToolSchema = z
  .strictObject({
    description: z.string().min(1),
    url: httpUrl,
    headers,
    connection,
    parameters,
    idempotent: z.boolean().default(false),
    callback: z.boolean().optional(),
    ...toolPolicySchema.shape,
    timeout: waitTimeout,
  })
  .refine(({ callback, timeout = 0 }) => callback || timeout <= MAX_HTTP_TOOL_SECONDS, {
    error: `must be above 0 and at most ${MAX_HTTP_TOOL_SECONDS} seconds, unless the tool has "callback": true`,
    path: ['timeout'],
  });

export const clientToolSchema = z.strictObject({ description: z.string().min(1), parameters, timeout: waitTimeout });

const mcpOverrideSchema = z.strictObject({ approval: z.boolean(), idempotent: z.boolean() }).partial();
const commandTimeout = timeout(MAX_COMMAND_TOOL_SECONDS).optional();

// A pattern that we took for a name would leave on offer the tools that it was meant to hide.
const toolNames = z.array(z.string().regex(/^(\*|[^*()]+)$/, 'must be the whole name of a tool, or "*"')).optional();
const toolFilters = { includeTools: toolNames, excludeTools: toolNames };

const mcpUrlSchema = z.strictObject({
  type: z.enum(['http', 'sse'], 'must be http or sse for a server with a "url"').optional(),
  url: httpUrl,
  headers,
  connection,
  approval: z.boolean().default(false),
  timeout: httpTimeout,
  tools: z.record(z.string(), mcpOverrideSchema.extend({ timeout: httpTimeout })).default({}),
  ...toolFilters,
});

const withoutNul = z.string().refine((text) => !text.includes('\0'), 'must not hold U+0000');

const mcpCommandSchema = z.strictObject({
  type: z.literal('stdio', 'must be stdio, unless the server has a "url"').optional(),
  command: z.string({ error: 'a server needs a "command" or a "url"' }).min(1).pipe(withoutNul),
  args: z.array(withoutNul).default([]),
  env: z.record(z.string().regex(/^[^=\0]+$/), withoutNul).default({}),
  envFile: withoutNul.optional(),
  cwd: withoutNul.optional(),
  approval: z.boolean().default(false),
  timeout: commandTimeout,
  tools: z.record(z.string(), mcpOverrideSchema.extend({ timeout: commandTimeout })).default({}),
  ...toolFilters,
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
export type ClientToolConfig = z.output<typeof clientToolSchema>;
export type McpUrlConfig = z.output<typeof mcpUrlSchema>;
export type McpCommandConfig = z.output<typeof mcpCommandSchema>;
export type McpServerConfig = McpUrlConfig | McpCommandConfig;
export type WrittenMcpServer = z.input<typeof mcpUrlSchema> | z.input<typeof mcpCommandSchema>;
