import type { z } from 'zod';
import type { Workflow, WrittenConfig } from '#config';
import type { CodeTool } from '#tools';
import type { WithKnownKeys } from './known-keys.js';

/** The keys of `agentcore.json`, and tools in code. */
export type AgentCoreConfig = Omit<WrittenConfig, 'codeTools' | 'workflows'> & {
  codeTools?: CodeTool[];
  workflows?: Workflow[];
};

type Agent = NonNullable<AgentCoreConfig['agents']>[string];

/** Types a config, so that a misspelt key is a compile error. Make it the default export of `agentcore.config.ts`. */
export function defineConfig<Agents extends Record<string, Agent>>(
  config: Omit<AgentCoreConfig, 'agents'> & { agents?: Agents & NoInfer<WithKnownKeys<Agents, Agent>> },
): AgentCoreConfig {
  return config;
}

/** Types a tool, whose `run` gets the arguments that `parameters` describes. List it in the config's `codeTools`. */
export function defineTool<Schema extends z.ZodObject>(tool: CodeTool<Schema>): CodeTool<Schema> {
  return tool;
}

/** Types a workflow, whose `run` gets what `input` describes. List it in the config's `workflows`. */
export function defineWorkflow<Schema extends z.ZodType>(workflow: Workflow<Schema>): Workflow<Schema> {
  return workflow;
}
