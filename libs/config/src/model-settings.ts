import { z } from 'zod';
import { LEAST_CONTEXT_TOKENS, REASONING_EFFORTS } from './env.js';

export const modelSettingsSchema = z
  .strictObject({
    temperature: z.number().min(0).max(2).describe('Dropped if the model refuses it, as many do while they reason.'),
    topP: z.number().min(0).max(1).describe('Dropped in the same way.'),
    maxOutputTokens: z
      .int()
      .positive()
      .describe('For one reply, reasoning included. Claude always gets one, by default its largest.'),
    reasoning: z.enum(REASONING_EFFORTS).describe('By default `REASONING_EFFORT`.'),
    contextTokens: z
      .int()
      .min(LEAST_CONTEXT_TOKENS)
      .describe("The budget for one request's input. By default `CONTEXT_TOKENS`."),
    providerOptions: z
      .record(z.string(), z.record(z.string(), z.unknown()))
      .describe('By provider, for a model of the AI SDK or for Claude.'),
  })
  .partial();

export type ModelSettings = z.output<typeof modelSettingsSchema>;
