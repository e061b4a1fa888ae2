import { z } from 'zod';
import { cleanText } from '#core';
import { MAX_MESSAGE_LENGTH } from '../native/run.dto.js';

/** The arguments of an agent's tool. */
export const askSchema = z.strictObject({
  message: z.string().trim().min(1).max(MAX_MESSAGE_LENGTH).overwrite(cleanText).describe('What to tell the agent.'),
  session_id: z.string().max(100).optional().describe('From an earlier result, to go on with that conversation.'),
});

export const getRunSchema = z.strictObject({ run_id: z.string().max(100).describe('From an earlier result.') });
