import type { FunctionName, ModelSettings, Skill } from '#config';
import type { JsonSchema } from '#llm';
import { decisionOf, preparedModel } from './decisions.js';
import type { AnswerMode, GroundingMode, NewStep, RunOptions } from './step.types.js';

/** How a run behaves. It is stored once under its hash, and never changes. Tools' addresses and policies are not in it. */
export interface Spec {
  prompt: string | null;
  tools: string[];
  /** The agents that it may hand work to. */
  agents?: string[];
  /** The bases that it may search. */
  knowledge?: string[];
  /** Null means `CHAT_MODEL`. */
  model: string | null;
  settings?: ModelSettings;
  /** These three are true unless they are set, as they are only for an agent. */
  basePrompt?: boolean;
  askUser?: boolean;
  thought?: boolean;
  grounding: GroundingMode;
  /** Unset means `traced`. */
  answers?: AnswerMode;
  memory: boolean;
  handoff?: boolean;
  toolSearch?: boolean;
  alwaysOffer?: string[];
  skills?: Skill[];
  scripts?: boolean;
  maxIterations?: number;
  maxTokens?: number;
  outputSchema?: JsonSchema;
  /** The team's functions that it has. Their code is the worker's own. */
  functions?: FunctionName[];
}

/** A spec with every limit and switch filled in. */
export type RunSpec = Spec & Required<Pick<Spec, 'maxIterations' | 'maxTokens' | 'basePrompt' | 'askUser' | 'thought'>>;

/** That of every workflow. A run takes the newest code, so there is nothing to pin. */
export const WORKFLOW_SPEC = {
  id: 'workflow',
  body: {
    prompt: null,
    tools: [],
    model: null,
    thought: false,
    askUser: false,
    grounding: 'off',
    memory: false,
  } satisfies Spec,
};

/** The SQL for the spec of a plain session, from its row in `sessions`. */
export const SESSION_SPEC = `json_build_object(
  'prompt', system_prompt, 'tools', tools_enabled, 'model', model, 'grounding', grounding, 'memory', memory
)`;

/** With what the team's functions have decided in `steps`. They and a run's own options can only narrow a list or lower a limit. */
export function specOfRun(
  spec: Spec,
  options: RunOptions,
  steps: readonly NewStep[],
  serverIterations: number,
): RunSpec {
  const prepared = decisionOf(steps, 'prepare');
  return {
    basePrompt: true,
    thought: true,
    ...spec,
    askUser: spec.askUser !== false && !options.no_questions,
    prompt: promptOf(spec, options, steps),
    tools: prepared?.tools ?? spec.tools,
    knowledge: prepared?.knowledge ?? spec.knowledge,
    agents: prepared?.agents ?? spec.agents,
    ...preparedModel(spec, steps),
    maxIterations: Math.min(spec.maxIterations ?? serverIterations, options.max_iterations ?? Infinity),
    maxTokens: Math.min(spec.maxTokens ?? Infinity, options.max_tokens ?? Infinity),
    outputSchema: options.output_schema ?? spec.outputSchema,
  };
}

export function promptOf({ prompt }: Spec, { instructions }: RunOptions, steps: readonly NewStep[]): string | null {
  return [decisionOf(steps, 'prompt')?.prompt ?? prompt, instructions].filter(Boolean).join('\n\n') || null;
}
