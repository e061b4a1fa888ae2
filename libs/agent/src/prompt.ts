import { readFileSync } from 'node:fs';
import { asMereText } from '#llm';
import { shorten } from '#text';
import type { DoneBefore } from './done-before.js';
import { outputInstructions } from './output.js';
import type { Brief } from './ports.js';

const BASE_PROMPT = readFileSync(new URL('./prompts/system.md', import.meta.url), 'utf8').trim();
/** The share of the context budget that one recalled memory may take. */
const MEMORY_SHARE = 1 / 25;
const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** The system message: only what stays the same from run to run, so that providers can cache it and the history. */
export function instructionsFor({ spec, user }: Brief): string {
  const attributes = user.endUser?.attributes ?? {};
  const aboutUser = [
    user.name && `The user's name is ${JSON.stringify(user.name)}.`,
    Object.keys(attributes).length && `What is on record about the user: ${JSON.stringify(attributes)}`,
  ];
  return [BASE_PROMPT, spec.prompt, asMereText(aboutUser.filter(Boolean).join('\n'))].filter(Boolean).join('\n\n');
}

export function backgroundOf({ session: { summary } }: Brief): string | undefined {
  return summary ? `A summary of the conversation before this point:\n${summary}` : undefined;
}

/** What changes with each run. It goes with the latest message, after all that can be cached. */
export function contextOf({ spec, beganAt, memories }: Brief, doneBefore: DoneBefore, budget: number): string {
  const now = `The date and time: ${beganAt.toISOString().slice(0, 19)}Z (${WEEKDAYS[beganAt.getUTCDay()]}, UTC).`;
  // One line each, so that none can pass for a line of the server's.
  const recalled = memories.map(
    ({ content }) => `- ${shorten(content, budget * MEMORY_SHARE).replace(/[\s\u0085]+/g, ' ')}`,
  );
  const schema = spec.outputSchema;
  return [
    now,
    ...(recalled.length ? ['What you remember about the user, from their own words:', ...recalled] : []),
    ...[doneBefore.note(budget) ?? []].flat(),
    ...(schema ? [outputInstructions(schema)] : []),
  ].join('\n');
}
