import { z } from 'zod';
import { LEAST_CONTEXT_TOKENS, REASONING_EFFORTS } from './env.js';

export const modelSettingsSchema = z
  .strictObject({
    temperature: z.number().min(0).max(2),
    topP: z.number().min(0).max(1),
    maxOutputTokens: z.int().positive(),
    reasoning: z.enum(REASONING_EFFORTS),
    contextTokens: z.int().min(LEAST_CONTEXT_TOKENS),
    /** By provider, for a model of the AI SDK. */
    providerOptions: z.record(z.string(), z.record(z.string(), z.unknown())),
  })
  .partial();

export type ModelSettings = z.output<typeof modelSettingsSchema>;
