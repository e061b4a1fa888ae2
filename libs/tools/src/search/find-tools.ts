import { shorten, Slices } from '#core';
import type { Step } from '#runs';
import { FIND_TOOLS } from '../builtin/names.js';
import { compileSchema } from '../json-schema.js';
import type { ToolDefinition } from '../tool.types.js';
import type { ToolSearch } from './tool-search.js';

const FOUND_AT_ONCE = 5;
export const MOST_FOUND_TOOLS = 30;
const DESCRIPTION_TOKENS = 40;
/** A result is not parsed, since the team's `result` function may have put its own words around it. */
const FOUND_NAME = /(?<="name":")[\w-]+/g;

const PARAMETERS = {
  type: 'object',
  properties: {
    query: { type: 'string', minLength: 1, maxLength: 1000, description: 'What you need to do, in a few words.' },
  },
  required: ['query'],
};
const findProblem = compileSchema(PARAMETERS, 'arguments');

/** It finds only among `tools`, which the run may call anyway. */
export function defineFindTools(tools: ToolDefinition[], search: ToolSearch): ToolDefinition {
  return {
    name: FIND_TOOLS,
    description:
      'Search for tools. You have many more than you see, and those that it finds are offered to you from then on.',
    parameters: PARAMETERS,
    findProblem,
    idempotent: true,
    async run({ query }, { userId, signal }) {
      const found = (await search.rank(tools, query as string, new Slices(userId, signal))).slice(0, FOUND_AT_ONCE);
      if (!found.length) return 'No tool matches. Try other words, or tell the user that you have no tool for this.';
      return JSON.stringify(
        found.map(({ name, description }) => ({ name, description: shorten(description, DESCRIPTION_TOKENS) })),
      );
    },
  };
}

/** The latest that these steps have found, in the order of their first finding, so that a list grows only at its end. */
export function toolsFoundIn(steps: readonly Step[]): string[] {
  const names = steps.flatMap(({ step_type, payload }) => {
    const found = step_type === 'tool_result' && payload.name === FIND_TOOLS ? payload.result : '';
    return found.match(FOUND_NAME) ?? [];
  });
  const latest = new Set([...new Set(names.toReversed())].slice(0, MOST_FOUND_TOOLS));
  return [...new Set(names)].filter((name) => latest.has(name));
}
