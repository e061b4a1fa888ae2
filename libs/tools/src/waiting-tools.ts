// The tools that run nothing here: a client does the work, or another agent.
import type { AgentDefinition, ClientToolConfig } from '#config';
import { MAX_ATTACHMENTS } from '#files';
import type { ToolSpec } from '#llm';
import { compileParameters, compileSchema, type Place } from './json-schema.js';
import type { ToolDefinition } from './tool.types.js';

const CLIENT_SECONDS = 300;

const AGENT_PARAMETERS = {
  type: 'object',
  properties: {
    message: {
      type: 'string',
      minLength: 1,
      description: 'What it is to do, with every detail that it needs. It sees nothing else of this conversation.',
    },
    files: {
      type: 'array',
      items: { type: 'string' },
      maxItems: MAX_ATTACHMENTS,
      description: 'The names of attached files that it needs to see.',
    },
  },
  required: ['message'],
};

export function defineClientTool(name: string, declared: ClientToolConfig, place: Place): ToolDefinition {
  const { description, parameters, timeout = CLIENT_SECONDS } = declared;
  const findProblem = compileParameters(parameters, place);
  const wait = { for: 'client', seconds: timeout } as const;
  return { name, description, parameters, findProblem, idempotent: false, visible: true, wait };
}

/** A client tool from a request. Its schema is a user's, so it is never compiled: the page checks its own input. */
export function defineBroughtTool(spec: ToolSpec): ToolDefinition {
  const wait = { for: 'client', seconds: CLIENT_SECONDS } as const;
  return { ...spec, findProblem: () => undefined, idempotent: false, visible: true, wait };
}

export function agentToolName(agent: string): string {
  return `agent__${agent}`;
}

export function defineAgentTool({ name, description, knowledge, version }: AgentDefinition): ToolDefinition {
  const aboutRefs = knowledge?.length ? ' Keep each [ref] of its answer in yours.' : '';
  return {
    name: agentToolName(name),
    description: `Hand a task to the agent "${name}", and get its answer.${aboutRefs} ${description}`.trim(),
    parameters: AGENT_PARAMETERS,
    findProblem: compileSchema(AGENT_PARAMETERS, 'arguments'),
    idempotent: false,
    wait: { for: 'agent', agent: name, version },
  };
}
