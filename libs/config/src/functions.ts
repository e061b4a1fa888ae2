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
    message: functionOf<AgentHooks['message']>().describe("Is asked first, about a user's message."),
    prepare: functionOf<AgentHooks['prepare']>().describe("Narrows a run's tools, or picks its model."),
    call: functionOf<AgentHooks['call']>().describe('May refuse a call, or have it approved.'),
    result: functionOf<AgentHooks['result']>().describe("May change a call's result before it is stored."),
    reply: functionOf<AgentHooks['reply']>().describe(
      "May change or send back the model's text before a user sees it.",
    ),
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
