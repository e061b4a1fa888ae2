import { isObject } from '#core';
import type { ToolSpec } from '#llm';

const MOST_LEVELS = 4;
const MOST_CHARACTERS = 4000;

/** `findOrderById` and `find_order.by-id` are words too. */
const asWords = (name: string): string => name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').replace(/[_.-]+/g, ' ');

/** What a tool is found by: its name, its description, and its parameters' names, descriptions and choices. */
export function textOf({ name, description, parameters }: ToolSpec): string {
  return [asWords(name), description, ...wordsIn(parameters, MOST_LEVELS)].join('\n').slice(0, MOST_CHARACTERS);
}

function* wordsIn(schema: unknown, levels: number): Generator<string> {
  if (!isObject(schema) || !levels) return;
  if (typeof schema.description === 'string') yield schema.description;
  if (Array.isArray(schema.enum)) yield asWords(schema.enum.filter((choice) => typeof choice === 'string').join(' '));
  for (const [name, property] of Object.entries(isObject(schema.properties) ? schema.properties : {})) {
    yield asWords(name);
    yield* wordsIn(property, levels - 1);
  }
  yield* wordsIn(schema.items, levels - 1);
}
