import type { ModelSettings } from '#config';
import type { JsonSchema } from '#llm';
import type { AnswerMode, GroundingMode, RunOptions } from './step.types.js';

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
  maxIterations?: number;
  maxTokens?: number;
  outputSchema?: JsonSchema;
}

/** A spec with every limit and switch filled in. */
export type RunSpec = Spec & Required<Pick<Spec, 'maxIterations' | 'maxTokens' | 'basePrompt' | 'askUser' | 'thought'>>;

/** The SQL for the spec of a plain session, from its row in `sessions`. */
export const SESSION_SPEC = `json_build_object(
  'prompt', system_prompt, 'tools', tools_enabled, 'model', model, 'grounding', grounding, 'memory', memory
)`;

/** A run's own options can only lower a limit. */
export function withOptions(spec: Spec, options: RunOptions, serverIterations: number): RunSpec {
  return {
    basePrompt: true,
    askUser: true,
    thought: true,
    ...spec,
    prompt: promptOf(spec, options),
    maxIterations: Math.min(spec.maxIterations ?? serverIterations, options.max_iterations ?? Infinity),
    maxTokens: Math.min(spec.maxTokens ?? Infinity, options.max_tokens ?? Infinity),
    outputSchema: options.output_schema ?? spec.outputSchema,
  };
}

export function promptOf({ prompt }: Pick<Spec, 'prompt'>, { instructions }: RunOptions): string | null {
  return [prompt, instructions].filter(Boolean).join('\n\n') || null;
}
