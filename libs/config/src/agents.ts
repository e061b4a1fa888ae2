import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { z } from 'zod';
import type { Report } from './json-document.js';
import { readTextFile } from './text-file.js';

export const agentName = z.string().regex(/^[\w-]{1,48}$/, 'a name is 1 to 48 letters, digits, "_" or "-"');

export const agentSchema = z
  .strictObject({
    description: z.string().default(''),
    prompt: z.string().optional(),
    promptFile: z.string().min(1).optional(),
    model: z.string().min(1).nullable().default(null),
    grounding: z.enum(['off', 'declared', 'verified']).default('declared'),
    answers: z.enum(['traced', 'verified']).default('traced'),
    memory: z.boolean().default(true),
    tools: z.array(z.string()).default([]),
    agents: z.array(z.string()).default([]),
    knowledge: z.array(z.string()).default([]),
    public: z.boolean().default(false),
    acceptClientTools: z.boolean().default(false),
    maxIterations: z.int().positive().optional(),
    maxTokens: z.int().positive().optional(),
    outputSchema: z.looseObject({}).optional(),
    dailyTokensPerUser: z.int().positive().optional(),
    dailyUsdPerUser: z.number().positive().optional(),
  })
  .refine(({ prompt, promptFile }) => prompt === undefined || promptFile === undefined, {
    error: 'an agent has "prompt" or "promptFile", and not both',
    path: ['promptFile'],
  });

type WrittenAgent = z.output<typeof agentSchema>;

export interface AgentDefinition extends Omit<WrittenAgent, 'prompt' | 'promptFile'> {
  name: string;
  prompt: string | null;
  /** A hash of all the rest. */
  version: string;
}

const VERSION_LENGTH = 16;

/** Reads each agent's prompt, from a path relative to `folder`, and gives it its version. */
export function defineAgents(
  written: Record<string, WrittenAgent>,
  folder: string,
  report: Report,
): Map<string, AgentDefinition> {
  const agents = new Map<string, AgentDefinition>();
  for (const [name, { prompt, promptFile, tools, agents: helpers, ...settings }] of Object.entries(written)) {
    const text = promptFile ? readTextFile(resolve(folder, promptFile), `agents.${name}.promptFile`) : prompt;
    if (promptFile && !text?.trim()) {
      report(
        ['agents', name, 'promptFile'],
        ` names a file that ${text === undefined ? 'does not exist' : 'is empty'}`,
      );
    }
    const unknown = helpers.find((helper) => !Object.hasOwn(written, helper));
    if (unknown !== undefined) report(['agents', name, 'agents'], ` has the unknown agent ${JSON.stringify(unknown)}`);
    // How an editor ends its lines, and the order of the tools, change nothing and so make no new version.
    const tidied = text?.replace(/\r\n?/g, '\n').trim() || null;
    settings.knowledge = asSortedSet(settings.knowledge);
    const definition = { name, prompt: tidied, tools: asSortedSet(tools), agents: asSortedSet(helpers), ...settings };
    const version = createHash('sha256').update(JSON.stringify(definition)).digest('hex').slice(0, VERSION_LENGTH);
    agents.set(name, { ...definition, version });
  }
  return agents;
}

function asSortedSet(names: string[]): string[] {
  return [...new Set(names)].sort();
}
