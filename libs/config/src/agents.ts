import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { z } from 'zod';
import { messageOf } from '#core';
import { functionOf, hooksSchema } from './functions.js';
import type { AgentFunctions, FunctionName, PromptFunction } from './functions.types.js';
import type { Report } from './json-document.js';
import { heldModelName, isSdkModel, type ModelConfig, nameOrSdkModel } from './models.js';
import { modelSettingsSchema } from './model-settings.js';
import { readSkills, type Skill, type SkillTexts } from './skills.js';
import { readTextFile } from './text-file.js';
import { isListedIn } from './tool-lists.js';
import { isOutputSchema, modelsSchemaOf } from './zod-schema.js';

export const agentName = z.string().regex(/^[\w-]{1,48}$/, 'a name is 1 to 48 letters, digits, "_" or "-"');

const outputSchema = z.custom<z.ZodType | Record<string, unknown>>(
  isOutputSchema,
  'must be a JSON Schema, or a schema of Zod 4',
);

export const agentSchema = z
  .strictObject({
    description: z.string().default('').describe('What it is for. End users see it too.'),
    prompt: z
      .union([z.string(), functionOf<PromptFunction>()], 'must be a text, or a function')
      .optional()
      .describe('A text, or a function that is given the run.'),
    promptFile: z
      .string()
      .min(1)
      .optional()
      .describe('In place of `prompt`: a UTF-8 file, relative to the config. It has no placeholders.'),
    model: nameOrSdkModel
      .nullable()
      .default(null)
      .describe("A model's name, or a model of the AI SDK. By default `CHAT_MODEL`."),
    utilityModel: nameOrSdkModel
      .optional()
      .describe('For titles, summaries and extraction. By default `UTILITY_MODEL`, or else its own model.'),
    settings: modelSettingsSchema.optional().describe("They win over the model's own, key by key."),
    basePrompt: z.boolean().default(false).describe('Puts four sentences of ours before the prompt.'),
    askUser: z.boolean().default(true).describe('Offers the tool `ask_user`.'),
    thought: z.boolean().default(false).describe('Adds a required `thought` parameter to each tool.'),
    grounding: z
      .enum(['off', 'declared', 'verified'])
      .default('off')
      .describe('Which calls with invented values are refused.'),
    answers: z
      .enum(['traced', 'verified'])
      .default('traced')
      .describe('With `verified`, an answer with an invented value is refused.'),
    memory: z.boolean().default(true).describe('Whether it remembers each user across sessions.'),
    tools: z
      .array(z.string())
      .default([])
      .describe("The tools that it may call. `NAME__*` is all of an MCP server's or an OpenAPI file's."),
    agents: z.array(z.string()).default([]).describe('The agents that it may hand work to.'),
    knowledge: z.array(z.string()).default([]).describe('The bases that it may search.'),
    public: z.boolean().default(false).describe('Whether end users may talk to it.'),
    acceptClientTools: z.boolean().default(false).describe('Whether a page may bring tools of its own.'),
    maxIterations: z
      .int()
      .positive()
      .optional()
      .describe('Replies of the model in one run. By default `MAX_ITERATIONS`.'),
    maxTokens: z.int().positive().optional().describe('Tokens in one run. The last reply may overshoot it.'),
    outputSchema: outputSchema.optional().describe('A JSON Schema or a Zod schema, which its answer must fit.'),
    dailyTokensPerUser: z.int().positive().optional().describe('A budget for each user, for a UTC day.'),
    dailyUsdPerUser: z.number().positive().optional().describe('The same in dollars.'),
    dailyTokens: z.int().positive().optional().describe('A budget for all its users together, for a UTC day.'),
    dailyUsd: z.number().positive().optional().describe('The same in dollars.'),
    hooks: hooksSchema.optional().describe('Your own functions in its loop.'),
    handoff: z.boolean().optional().describe('Offers the tool `hand_off`, which gives the conversation to staff.'),
    onBusy: z
      .enum(['queue', 'reject', 'interrupt', 'steer'])
      .optional()
      .describe('What a message does while a run is under way. By default `queue`.'),
    visitors: z
      .boolean()
      .optional()
      .describe('Whether anybody may talk to it, with no sign-in. It needs `public`, and `dailyTokens` or `dailyUsd`.'),
    toolSearch: z.boolean().optional().describe('Offers `find_tools` in place of its tools.'),
    alwaysOffer: z.array(z.string()).optional().describe('Those of its tools that are offered without a search.'),
    skills: z.array(z.string().min(1)).optional().describe('Folders of Agent Skills, relative to the config.'),
    code: z.boolean().optional().describe('Offers `run_code`, with which it runs scripts of its own.'),
  })
  .refine((agent) => !agent.visitors || (agent.public && (agent.dailyTokens ?? agent.dailyUsd)), {
    error: 'anybody can become a visitor, so the agent must be "public" and have "dailyTokens" or "dailyUsd"',
    path: ['visitors'],
  })
  .refine(({ prompt, promptFile }) => prompt === undefined || promptFile === undefined, {
    error: 'an agent has "prompt" or "promptFile", and not both',
    path: ['promptFile'],
  });

type WrittenAgent = z.output<typeof agentSchema>;

export interface AgentDefinition extends Omit<
  WrittenAgent,
  'prompt' | 'promptFile' | 'model' | 'utilityModel' | 'outputSchema' | 'hooks' | 'skills' | 'code'
> {
  name: string;
  prompt: string | null;
  model: string | null;
  utilityModel?: string;
  outputSchema?: Record<string, unknown>;
  skills?: Skill[];
  /** They are stored apart, since few runs read any. */
  skillTexts?: SkillTexts;
  /** The config's `code`. */
  scripts?: boolean;
  /** Those that it has. Unset if there are none. */
  functions?: FunctionName[];
  /** No part of its version, and never stored. `zodOutput` is what `outputSchema` was made from. */
  code: AgentFunctions & { zodOutput?: z.ZodType };
  /** A hash of all the rest. */
  version: string;
}

/** The one tool of `/mcp` that is no agent. */
export const GET_RUN = 'get_run';

const VERSION_LENGTH = 16;

/** Reads each agent's prompt, from a path relative to `folder`, and gives it its version. Adds its own models to `models`. */
export function defineAgents(
  { agents, models }: { agents: Record<string, WrittenAgent>; models: Record<string, ModelConfig> },
  folder: string,
  report: Report,
): Map<string, AgentDefinition> {
  const definitions = new Map<string, AgentDefinition>();
  for (const [name, written] of Object.entries(agents)) {
    const reportHere: Report = (keys, message) => report(['agents', name, ...keys], message);
    const { promptFile, hooks, skills: skillFolders, code: scripts, ...keys } = written;
    const { skills, texts: skillTexts } = skillFolders?.length
      ? readSkills(
          skillFolders.map((path) => resolve(folder, path)),
          `agents.${name}.skills`,
        )
      : {};
    const stray = written.alwaysOffer?.find((tool) => !isListedIn(written.tools, tool));
    if (stray !== undefined) reportHere(['alwaysOffer'], ` has ${JSON.stringify(stray)}, which is not among its tools`);
    if (name === GET_RUN) reportHere([], ' has the name of a tool of /mcp. Rename it');
    const unknown = written.agents.find((helper) => !Object.hasOwn(agents, helper));
    if (unknown !== undefined) reportHere(['agents'], ` has the unknown agent ${JSON.stringify(unknown)}`);

    const heldModelIds: string[] = [];
    const nameOf = (key: 'model' | 'utilityModel'): string | undefined => {
      const model = written[key];
      if (!isSdkModel(model)) return model ?? undefined;
      models[heldModelName(name, key)] = { model };
      heldModelIds.push(model.provider, model.modelId);
      return heldModelName(name, key);
    };
    const prompt = promptFile ? readPrompt(resolve(folder, promptFile), name, reportHere) : written.prompt;
    const functions = { ...hooks, prompt: typeof prompt === 'function' ? prompt : undefined };
    const definition = {
      name,
      ...keys,
      // How an editor ends its lines, and the order of the tools, change nothing and so make no new version.
      prompt: (typeof prompt === 'string' && prompt.replace(/\r\n?/g, '\n').trim()) || null,
      tools: asSortedSet(written.tools),
      agents: asSortedSet(written.agents),
      knowledge: asSortedSet(written.knowledge),
      model: nameOf('model') ?? null,
      utilityModel: nameOf('utilityModel'),
      outputSchema: asJsonSchema(written.outputSchema, reportHere),
      functions: namesOf(functions),
      skills,
      skillTexts,
      scripts,
    };
    const zodOutput = written.outputSchema instanceof z.ZodType ? written.outputSchema : undefined;
    definitions.set(name, {
      ...definition,
      code: { ...functions, zodOutput },
      version: versionOf(definition, heldModelIds),
    });
  }
  return definitions;
}

function namesOf(functions: AgentFunctions): FunctionName[] | undefined {
  const names = (Object.keys(functions) as FunctionName[]).filter((name) => functions[name]);
  return names.length ? names.sort() : undefined;
}

function readPrompt(path: string, agent: string, report: Report): string | undefined {
  const text = readTextFile(path, `agents.${agent}.promptFile`);
  if (!text?.trim()) report(['promptFile'], ` names a file that ${text === undefined ? 'does not exist' : 'is empty'}`);
  return text;
}

function asJsonSchema(schema: WrittenAgent['outputSchema'], report: Report): AgentDefinition['outputSchema'] {
  if (!(schema instanceof z.ZodType)) return schema;
  try {
    return modelsSchemaOf(schema);
  } catch (error) {
    report(['outputSchema'], ` can't be shown to a model: ${messageOf(error)}`);
    return undefined;
  }
}

/** The prompt stands apart, so that it makes no difference whether it came from a file. */
function versionOf({ prompt, ...keys }: { prompt: string | null }, heldModelIds: string[]): string {
  const hash = createHash('sha256').update(JSON.stringify([prompt, keys, heldModelIds]));
  return hash.digest('hex').slice(0, VERSION_LENGTH);
}

function asSortedSet(names: string[]): string[] {
  return [...new Set(names)].sort();
}
