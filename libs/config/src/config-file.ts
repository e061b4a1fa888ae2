import { z } from 'zod';
import { StartError } from '#errors';
import { headerValue, httpUrl, type Variables } from './env.js';
import { httpToolSchema, mcpServerName, mcpServerSchema } from './outside-tools.js';
import { readTextFile } from './text-file.js';

const DEFAULT_PATH = 'agentcore.json';

const modelSchema = z.strictObject({
  model: z.string().min(1).optional(),
  baseUrl: httpUrl.optional(),
  apiKey: headerValue.optional(),
  style: z.enum(['responses', 'chat']).optional(),
});

const toolName = z.string().regex(/^[\w-]{1,64}$/, 'a name is 1 to 64 letters, digits, "_" or "-"');

const fileSchema = z.strictObject({
  models: z.record(z.string().min(1), modelSchema).default({}),
  httpTools: z.record(toolName, httpToolSchema).default({}),
  mcpServers: z.record(mcpServerName, mcpServerSchema).default({}),
  /** Overrides for tools that are written in code, the built-in ones included. */
  tools: z.record(toolName, z.strictObject({ approval: z.boolean() })).default({}),
});

export type ModelConfig = z.output<typeof modelSchema>;
export type ConfigFile = z.output<typeof fileSchema>;

export interface LoadedConfigFile {
  file: ConfigFile;
  /** Keys, header values and whatever `${NAME}` brought into them. */
  secrets: string[];
}

export function loadConfigFile(givenPath: string | undefined, variables: Variables): LoadedConfigFile {
  const path = givenPath ?? DEFAULT_PATH;
  const text = readTextFile(path, 'CONFIG_FILE');
  if (text === undefined && givenPath) throw new StartError('CONFIG_FILE names a file that does not exist.');

  const secrets: string[] = [];
  const expand = (value: unknown, keys: string[]): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => expand(item, [...keys, String(index)]));
    if (value && typeof value === 'object') {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expand(item, [...keys, key])]));
    }
    if (typeof value !== 'string') return value;
    const isSecret = holdsSecret(keys);
    const expanded = value.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      const found = variables[name];
      if (found === undefined) throw new StartError(`${path}: ${keys.join('.')} reads ${name}, which is not set.`);
      if (isSecret || /key|token|secret|password/i.test(name)) secrets.push(found);
      return found;
    });
    if (isSecret) secrets.push(expanded, expanded.replace(/^(Bearer|Basic) /i, ''));
    // A child's output is logged line by line, and it may well be given a database's URL.
    if (isSecret && expanded.includes('\n')) secrets.push(...expanded.split(/\r?\n/));
    secrets.push(...(/(?<=:\/\/[^\s/:@]*):[^\s/]+@/.exec(expanded) ?? []));
    return expanded;
  };

  const { data, error } = fileSchema.safeParse(expand(parseJson(text?.trim() ? text : '{}', path), []));
  if (data) return { file: data, secrets };
  throw new StartError(`${path}: ${error.issues.map(describeIssue).join('; ')}.`);
}

function holdsSecret([, , field, name = '']: string[]): boolean {
  if (field === 'env') return /auth|key|token|secret|cookie|pass|credential/i.test(name);
  return field === 'apiKey' || (field === 'headers' && /auth|key|token|secret|cookie/i.test(name));
}

function parseJson(text: string, path: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message can quote the file, and so a key.
    const position = /position (\d+)/.exec((error as Error).message)?.[1];
    const line = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new StartError(
      `${path} is not valid JSON${line}. Use straight double quotes, no comments and no trailing commas.`,
    );
  }
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const message = issue.code === 'invalid_key' ? (issue.issues[0]?.message ?? issue.message) : issue.message;
  return issue.path.length ? `${issue.path.join('.')}: ${message}` : message;
}
