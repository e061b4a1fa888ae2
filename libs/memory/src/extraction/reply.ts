import { z } from 'zod';
import { cleanText } from '#text';
import { MAX_MEMORY_LENGTH, type Revision } from '../memories.js';

const MAX_FACTS = 20;

const fact = z.object({
  text: z.string().trim().min(1).max(MAX_MEMORY_LENGTH),
  message: z.unknown().optional(),
  replaces: z.array(z.int()).nullish(),
});
const reply = z.object({ facts: z.array(fact).max(MAX_FACTS) });

/** What a model's reply asks for. Undefined if it is unreadable, or names a memory that it was not shown. Its numbers count from 1. */
export function revisionOf(text: string, shown: { memoryIds: string[]; runIds: string[] }): Revision | undefined {
  const facts = reply.safeParse(objectIn(text)).data?.facts;
  if (!facts) return undefined;
  const remove = facts.flatMap(({ replaces }) => replaces ?? []).map((number) => shown.memoryIds[number - 1]);
  if (!remove.every((id) => id !== undefined)) return undefined;
  // In doubt the earliest, so that whatever the user has deleted since stays deleted.
  const runOf = (number: unknown): string => shown.runIds[Number(number) - 1] ?? (shown.runIds[0] as string);
  return { add: facts.map((each) => ({ content: cleanText(each.text), runId: runOf(each.message) })), remove };
}

// Models often wrap JSON in a code fence or a sentence.
function objectIn(text: string): unknown {
  try {
    return JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
  } catch {
    return undefined;
  }
}
