import { dirname, resolve } from 'node:path';
import type { z } from 'zod';
import { StartError } from '#core';
import { type AgentDefinition, defineAgents } from './agents.js';
import { type ConfigFile, fileSchema } from './config-schema.js';
import { unknownConnections } from './connections.js';
import type { Variables } from './env.js';
import { type EnvFile, parseEnvFile } from './env-file.js';
import { type ConfigDocument, JsonDocument, type KeyPath, type Report } from './json-document.js';
import { Respelling } from './other-clients.js';
import { Placeholders } from './placeholders.js';
import { secretsIn } from './secrets.js';
import { FILES_READ, readTextFile } from './text-file.js';

export const DEFAULT_JSON_PATH = 'agentcore.json';
/** Where editors keep their file, inside the folder that they call the workspace. */
const EDITOR_FOLDER = /[/\\]\.(vscode|cursor|roo|gemini|kiro[/\\]settings)$/;

export interface LoadedConfigFile {
  file: ConfigFile;
  agents: Map<string, AgentDefinition>;
  /** Keys, header values and whatever a placeholder brought into them. */
  secrets: string[];
  /** The file and line of a key, for a mistake that is found later. */
  placeOf: (keys: KeyPath) => string;
}

export function readJsonConfig(givenPath: string | undefined): ConfigDocument {
  const path = givenPath ?? DEFAULT_JSON_PATH;
  const text = readTextFile(path, 'CONFIG_FILE');
  if (text === undefined && givenPath) throw new StartError('CONFIG_FILE names a file that does not exist.');
  return new JsonDocument(text?.trim() ? text : '{}', path);
}

/** Puts a config into our own spelling, fills in its placeholders and checks it against the schema. */
export function loadConfigFile(
  document: ConfigDocument,
  { variables, problems }: EnvFile,
  whenUnset?: string,
): LoadedConfigFile {
  const { path } = document;
  const lineOf = (keys: KeyPath): string | undefined => {
    const line = document.lineOf(keys);
    return line === undefined ? undefined : `line ${line}`;
  };
  const mistakes: string[] = [];
  const reportWritten: Report = (keys, message) => {
    mistakes.push([lineOf(keys), `${keys.join('.') || 'the file'}${message}`].filter(Boolean).join(': '));
  };
  const refusal = (): StartError => new StartError(`${path}, ${mistakes.join('; ')}.`);
  const respelling = new Respelling(document, reportWritten);
  const report: Report = (keys, message) => reportWritten(respelling.asWritten(keys), message);

  const read = (name: string): string | undefined => {
    if (Object.hasOwn(variables, name)) return variables[name];
    if (problems.has(name)) throw new StartError(problems.get(name));
    return undefined;
  };
  const workspaceFolder = dirname(resolve(path)).replace(EDITOR_FOLDER, '');
  const placeholders = new Placeholders({ read, workspaceFolder, whenUnset }, report);
  const expanded = placeholders.expand(respelling.respell());
  if (mistakes.length) throw refusal();

  const { data: file, error } = fileSchema.safeParse(expanded);
  for (const issue of error?.issues ?? []) reportIssue(issue, report);
  if (!file) throw refusal();

  for (const keys of unknownConnections(file)) report(keys, ' is not one of "connections"');
  const secrets = [...placeholders.secrets, ...addEnvFiles(file, workspaceFolder, variables, report)];
  locateDescriptions(file, dirname(resolve(path)));
  const agents = defineAgents(file, dirname(resolve(path)), report);
  if (mistakes.length) throw refusal();
  return {
    file,
    agents,
    secrets,
    placeOf: (keys) => [path, lineOf(respelling.asWritten(keys))].filter(Boolean).join(', '),
  };
}

/** An OpenAPI file is read only where its tools are made, since it may be large. */
function locateDescriptions(file: ConfigFile, folder: string): void {
  for (const api of Object.values(file.openapi)) {
    api.spec = resolve(folder, api.spec);
    FILES_READ.add(api.spec);
  }
}

/** Adds each server's `envFile` to its `env`, and returns the secrets that came with them. */
function addEnvFiles(file: ConfigFile, folder: string, environment: Variables, report: Report): string[] {
  const secrets: string[] = [];
  for (const [name, server] of Object.entries(file.mcpServers)) {
    if (!('envFile' in server) || server.envFile === undefined) continue;
    const path = resolve(folder, server.envFile);
    const text = readTextFile(path, `mcpServers.${name}.envFile`);
    if (text === undefined) report(['mcpServers', name, 'envFile'], ' names a file that does not exist');
    const { variables, problems } = parseEnvFile(text ?? '', path, environment);
    const [problem] = problems.values();
    if (problem) throw new StartError(problem);
    for (const [variable, value = ''] of Object.entries(variables)) {
      server.env[variable] ??= value;
      secrets.push(...secretsIn(value, ['mcpServers', name, 'env', variable]));
    }
  }
  return secrets;
}

function reportIssue(issue: z.core.$ZodIssue, report: Report): void {
  const keys = issue.path as KeyPath;
  if (issue.code === 'unrecognized_keys') {
    for (const key of issue.keys) report([...keys, key], `: the key ${JSON.stringify(key)} is not known here`);
    return;
  }
  const cause = issue.code === 'invalid_key' ? issue.issues[0] : undefined;
  report(keys, `: ${(cause ?? issue).message}`);
}
