import { parseJson } from '#core';
import { fieldsOf, itemsOf } from '../loose-json.js';
import type { ToolSpec } from '../model.types.js';
import type { Route } from './offline.rules.js';

const MAX_QUESTION_CHARACTERS = 500;

/** A question that no other rule knows goes to the agent's first knowledge base. */
export function routeToKnowledge(message: string, tools: ToolSpec[]): Route | undefined {
  const tool = tools.find(({ description }) => description.startsWith('Search the knowledge base'));
  const query = message.trim();
  if (!tool || !query.endsWith('?') || query.length > MAX_QUESTION_CHARACTERS) return undefined;
  return { tool: tool.name, thought: 'The answer may be in the documents.', input: { query } };
}

/** The best passage of a search's result, with its citation. */
export function quoteBestPassage(result: string): string | undefined {
  if (!result.startsWith('[{"ref":')) return undefined;
  const { ref, text } = fieldsOf(itemsOf(parseJson(result))[0]);
  return typeof ref === 'string' ? `${String(text)} [${ref}]` : undefined;
}
