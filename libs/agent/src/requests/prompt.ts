import { readFileSync } from 'node:fs';
import { asMereText, type Message } from '#llm';
import type { Turn } from '#runs';
import { describeSkills } from '#tools';
import { outputInstructions } from './corrections.js';
import type { Brief } from '../ports.js';

/** With only the tool's description, a small model says that it has no tool, and never searches. */
const SEARCH_FIRST =
  'For each request that needs a tool, first call find_tools with a few words about the task. Then call the tool that it found.';
const BASE_PROMPT = readFileSync(new URL('./prompts/system.md', import.meta.url), 'utf8').trim();

/** Only what stays the same from run to run, so that providers can cache it and the history. None if that is nothing. */
export function systemMessage(
  { spec, user }: Brief,
  turn: Pick<Turn, 'output_schema'>,
  time: string | undefined,
): Message[] {
  const attributes = user.endUser?.attributes ?? {};
  const aboutUser = [
    user.name && `The user's name is ${JSON.stringify(user.name)}.`,
    Object.keys(attributes).length && `What is on record about the user: ${JSON.stringify(attributes)}`,
  ];
  // A schema that a request brought goes with its message.
  const agentsSchema = turn.output_schema ? undefined : spec.outputSchema;
  // The same for all of an agent's users.
  const shared = [
    spec.basePrompt && BASE_PROMPT,
    spec.prompt,
    spec.toolSearch && SEARCH_FIRST,
    spec.skills && describeSkills(spec.skills),
    agentsSchema && asMereText(outputInstructions(agentsSchema, 'Your final reply')),
  ]
    .filter(Boolean)
    .join('\n\n');
  const content = [shared, asMereText(aboutUser.filter(Boolean).join('\n')), time].filter(Boolean).join('\n\n');
  return content ? [{ role: 'system', content, sharedLength: shared.length }] : [];
}
