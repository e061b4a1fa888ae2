// The checks of the team's functions, and of what they give: JavaScript has no compiler to make them.
import { z } from 'zod';
import type { AgentHooks, FunctionName } from './functions.types.js';
import { modelSettingsSchema } from './model-settings.js';

export const MAX_VARIANT_LENGTH = 100;

export function functionOf<Type>(): z.ZodType<Type, Type> {
  return z.custom<Type>((value) => typeof value === 'function', 'must be a function');
}

export const hooksSchema: z.ZodType<AgentHooks, AgentHooks> = z
  .strictObject({
    message: functionOf<AgentHooks['message']>(),
    prepare: functionOf<AgentHooks['prepare']>(),
    call: functionOf<AgentHooks['call']>(),
    result: functionOf<AgentHooks['result']>(),
    reply: functionOf<AgentHooks['reply']>(),
  })
  .partial();

const words = z.string().regex(/\S/, 'must not be blank');
const names = z.array(z.string());

export const DECISIONS = {
  message: z.strictObject({ reply: words, handoff: words }).partial(),
  prompt: z.string(),
  prepare: z
    .strictObject({
      tools: names,
      knowledge: names,
      agents: names,
      model: words,
      settings: modelSettingsSchema,
      variant: words.max(MAX_VARIANT_LENGTH),
    })
    .partial(),
  call: z.strictObject({ refuse: words, approval: z.boolean() }).partial(),
  approval: z.boolean(),
  result: z.strictObject({ result: z.string() }).partial(),
  reply: z.strictObject({ text: z.string(), retry: words }).partial(),
} satisfies Record<FunctionName | 'approval', z.ZodType>;
