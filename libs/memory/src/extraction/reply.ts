import { z } from 'zod';
import { cleanText } from '#text';
import { MAX_MEMORY_LENGTH, type Revision } from '../memories.js';

const MAX_FACTS = 20;

const fact = z.object({
  text: z.string().trim().min(1).max(MAX_MEMORY_LENGTH),
  replaces: z.array(z.int()).nullish(),
});
const reply = z.object({ facts: z.array(fact).max(MAX_FACTS) });

/** What a model's reply asks for. Undefined if it is unreadable, or names a memory beyond `shownIds`, counted from 1. */
export function revisionOf(text: string, shownIds: string[]): Revision | undefined {
  const facts = reply.safeParse(objectIn(text)).data?.facts;
  if (!facts) return undefined;
  const remove = facts.flatMap(({ replaces }) => replaces ?? []).map((number) => shownIds[number - 1]);
  if (!remove.every((id) => id !== undefined)) return undefined;
  return { add: facts.map(({ text }) => cleanText(text)), remove };
}

// Models often wrap JSON in a code fence or a sentence.
function objectIn(text: string): unknown {
  try {
    return JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
  } catch {
    return undefined;
  }
}
