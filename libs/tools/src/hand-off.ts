import { compileSchema } from './json-schema.js';
import type { ToolDefinition } from './tool.types.js';

export const HAND_OFF = 'hand_off';

const PARAMETERS = {
  type: 'object',
  properties: {
    reason: { type: 'string', minLength: 1, maxLength: 2000, description: 'For staff: what the user needs.' },
  },
  required: ['reason'],
};

/** It does nothing itself: the step of its result hands the conversation over. */
export function defineHandOff(): ToolDefinition {
  return {
    name: HAND_OFF,
    description: 'Hand this conversation to a person on the staff, when the user asks for one or you cannot help.',
    parameters: PARAMETERS,
    findProblem: compileSchema(PARAMETERS, 'arguments'),
    idempotent: true,
    handsOff: true,
    run: () => Promise.resolve('Staff have the conversation now, and a person will reply here.'),
  };
}
