import { fieldsOf, itemsOf } from '../loose-json.js';
import type { ToolSpec } from '../model.types.js';
import type { Route } from './offline.rules.js';

const MAX_MESSAGE_CHARACTERS = 500;
const ENVELOPE = ['thought', 'grounding'];
const FIGURE = /^\d+(\.\d+)?$/;

/**
 * A call of a tool whose name the message spells out, as "refund order A-1001" does `refund_order`. Each required
 * parameter takes the message's next figure if it is a number, and otherwise its next word that has a digit.
 */
export function routeByName(message: string, tools: ToolSpec[]): Route | undefined {
  if (message.length > MAX_MESSAGE_CHARACTERS) return undefined;
  const words = message.match(/[\p{L}\d]+(?:[-.][\p{L}\d]+)*/gu) ?? [];
  const said = new Set(words.map((word) => word.toLowerCase()));
  const tool = tools.find(({ name }) =>
    name
      .toLowerCase()
      .split(/[_-]+/)
      .every((word) => said.has(word)),
  );
  if (!tool) return undefined;

  const figures = words.filter((word) => FIGURE.test(word)).map(Number);
  const identifiers = words.filter((word) => /\d/.test(word) && !FIGURE.test(word));
  const input: Route['input'] = {};
  for (const name of itemsOf(tool.parameters.required).map(String)) {
    if (ENVELOPE.includes(name)) continue;
    const { type } = fieldsOf(fieldsOf(tool.parameters.properties)[name]);
    const value = type === 'number' || type === 'integer' ? figures.shift() : identifiers.shift();
    if (value === undefined) return undefined;
    input[name] = value;
  }
  return { tool: tool.name, thought: 'The message names this tool.', input };
}
