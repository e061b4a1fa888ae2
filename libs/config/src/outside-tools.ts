// The config file's entries for tools that run elsewhere: HTTP tools, client tools and MCP servers.
import { z } from 'zod';
import { headerValue, httpUrl } from './env.js';
import { toolPolicySchema } from './tool-policy.js';

// Node's fetch gives up on a server that is silent for this long.
const MAX_HTTP_TOOL_SECONDS = 300;
const MAX_WAIT_SECONDS = 30 * 86_400;
export const MAX_COMMAND_TOOL_SECONDS = 86_400;
export const MAX_SERVER_NAME_LENGTH = 32;

export const headers = z
  .record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), headerValue)
  .default({})
  .describe('Sent with each request.');

export const connection = z.string().optional().describe('The connection whose credential it acts with.');

const secondsWithUnit = z
  .string()
  .regex(/^\d+(\.\d+)? ?m?s$/)
  .transform((text) => parseFloat(text) / (text.endsWith('ms') ? 1000 : 1));

function timeout(maxSeconds: number): z.ZodType<number, number | string> {
  const expected = `must be above 0 and at most ${maxSeconds} seconds, written like 90, "90s" or "1500ms"`;
  return z
    .union([z.number(), secondsWithUnit], expected)
    .pipe(z.number().positive(expected).max(maxSeconds, expected))
    .describe('Seconds, or a text such as `"1500ms"`.');
}

export const httpTimeout = timeout(MAX_HTTP_TOOL_SECONDS).optional();

const waitTimeout = timeout(MAX_WAIT_SECONDS).optional();
const parameters = z
  .looseObject({ type: z.literal('object') })
  .default({ type: 'object', properties: {} })
  .describe('A JSON Schema of its arguments, 2020-12 or draft-07.');

export const httpToolSchema = z
  .strictObject({
    description: z.string().min(1).describe('Tells the model what it does.'),
    url: httpUrl.describe('Its arguments are posted here.'),
    headers,
    connection,
    parameters,
    idempotent: z.boolean().default(false).describe('Whether a call that a crash cut off may be started again.'),
    callback: z.boolean().optional().describe('It answers 202, and posts its result later.'),
    ...toolPolicySchema.shape,
    timeout: waitTimeout,
  })
  .refine(({ callback, timeout = 0 }) => callback || timeout <= MAX_HTTP_TOOL_SECONDS, {
    error: `must be above 0 and at most ${MAX_HTTP_TOOL_SECONDS} seconds, unless the tool has "callback": true`,
    path: ['timeout'],
  });

export const clientToolSchema = z.strictObject({
  description: z.string().min(1).describe('Tells the model what it does.'),
  parameters,
  timeout: waitTimeout,
});

const mcpOverrideSchema = z
  .strictObject({
    approval: z.boolean().describe("In place of the server's."),
    idempotent: z.boolean().describe('By default what the tool declares.'),
  })
  .partial();
const commandTimeout = timeout(MAX_COMMAND_TOOL_SECONDS).optional();

// A pattern that we took for a name would leave on offer the tools that it was meant to hide.
const toolNames = z.array(z.string().regex(/^(\*|[^*()]+)$/, 'must be the whole name of a tool, or "*"')).optional();
const toolFilters = {
  includeTools: toolNames.describe('The only tools to offer.'),
  excludeTools: toolNames.describe('Tools to hide. Hiding wins.'),
};

export const mcpUrlSchema = z.strictObject({
  type: z
    .enum(['http', 'sse'], 'must be http or sse for a server with a "url"')
    .optional()
    .describe('`sse` is the older transport.'),
  url: httpUrl.describe("The server's address."),
  headers,
  connection,
  approval: z.boolean().default(false).describe('Whether every call waits for a decision.'),
  timeout: httpTimeout,
  tools: z
    .record(z.string(), mcpOverrideSchema.extend({ timeout: httpTimeout }))
    .default({})
    .describe("Policies for single tools, by the server's own names."),
  ...toolFilters,
});

const withoutNul = z.string().refine((text) => !text.includes('\0'), 'must not hold U+0000');

export const mcpCommandSchema = z.strictObject({
  type: z.literal('stdio', 'must be stdio, unless the server has a "url"').optional().describe('It may be left out.'),
  command: z
    .string({ error: 'a server needs a "command" or a "url"' })
    .min(1)
    .pipe(withoutNul)
    .describe('A program that speaks over stdio. It is run with no shell.'),
  args: z.array(withoutNul).default([]).describe('Its arguments.'),
  env: z
    .record(z.string().regex(/^[^=\0]+$/), withoutNul)
    .default({})
    .describe('Its variables.'),
  envFile: withoutNul.optional().describe('A file with more of them.'),
  cwd: withoutNul.optional().describe('The folder that it runs in.'),
  approval: z.boolean().default(false).describe('Whether every call waits for a decision.'),
  timeout: commandTimeout,
  tools: z
    .record(z.string(), mcpOverrideSchema.extend({ timeout: commandTimeout }))
    .default({})
    .describe("Policies for single tools, by the server's own names."),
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
