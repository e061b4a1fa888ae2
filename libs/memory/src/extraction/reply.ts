import { z } from 'zod';
import { cleanText, parseJson } from '#core';
import { type Fact, MAX_MEMORY_LENGTH } from '../memories.js';

const MAX_FACTS_FOR_A_MESSAGE = 20;

const fact = z.object({
  text: z.string().trim().min(1).max(MAX_MEMORY_LENGTH),
  message: z.unknown().optional(),
  replaces: z.array(z.int()).nullish(),
});
const reply = z.object({ facts: z.array(fact) });

/** Messages go by letters, so that no model takes one for a numbered memory. */
export function letterOf(index: number): string {
  return String.fromCharCode('A'.charCodeAt(0) + index);
}

/** What a model's reply asks for. Undefined if it is unreadable, or names a memory that it was not shown. Its numbers count from 1. */
export function factsIn(text: string, shown: { memoryIds: string[]; runIds: string[] }): Fact[] | undefined {
  const written = reply.safeParse(objectIn(text)).data?.facts;
  if (!written || written.length > MAX_FACTS_FOR_A_MESSAGE * shown.runIds.length) return undefined;
  const facts = written.map(({ text: content, message, replaces }) => ({
    content: cleanText(content),
    // In doubt the earliest, so that whatever the user has deleted since stays deleted.
    runId: shown.runIds.find((_, index) => letterOf(index) === message) ?? (shown.runIds[0] as string),
    replaces: (replaces ?? []).map((number) => shown.memoryIds[number - 1] ?? ''),
  }));
  return facts.some(({ replaces }) => replaces.includes('')) ? undefined : facts;
}

// Models often wrap JSON in a code fence or a sentence.
function objectIn(text: string): unknown {
  return parseJson(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
}
