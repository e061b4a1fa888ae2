import { readFileSync } from 'node:fs';
import { asMereText, type Message } from '#llm';
import { outputInstructions } from './output.js';
import type { Brief } from './ports.js';

const BASE_PROMPT = readFileSync(new URL('./prompts/system.md', import.meta.url), 'utf8').trim();

export interface Instructions {
  /** The same for all of an agent's users. */
  shared: string;
  aboutUser: string;
}

/** Only what stays the same from run to run, so that providers can cache it and the history. */
export function instructionsFor({ spec, run, user }: Brief): Instructions {
  const attributes = user.endUser?.attributes ?? {};
  const aboutUser = [
    user.name && `The user's name is ${JSON.stringify(user.name)}.`,
    Object.keys(attributes).length && `What is on record about the user: ${JSON.stringify(attributes)}`,
  ];
  // A schema that a request brought goes with its message.
  const agentsSchema = run.options.output_schema ? undefined : spec.outputSchema;
  const shared = [
    spec.basePrompt && BASE_PROMPT,
    spec.prompt,
    agentsSchema && asMereText(outputInstructions(agentsSchema, 'Your final reply')),
  ];
  return { shared: shared.filter(Boolean).join('\n\n'), aboutUser: asMereText(aboutUser.filter(Boolean).join('\n')) };
}

/** None if there is nothing to say. */
export function systemMessage({ shared, aboutUser }: Instructions, time: string | undefined): Message[] {
  const content = [shared, aboutUser, time].filter(Boolean).join('\n\n');
  return content ? [{ role: 'system', content, sharedLength: shared.length }] : [];
}
