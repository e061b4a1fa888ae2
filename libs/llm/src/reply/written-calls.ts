// Calls that a model wrote into its text, because its server has no parser for that model's way of calling.
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { withoutFence } from '#core';
import type { ToolCall } from '../model.types.js';

export type WrittenCall = Pick<ToolCall, 'name' | 'arguments'>;

/** What starts a call in the formats of Hermes and Qwen, Llama, Mistral and Granite. */
export const CALL_MARKS = [
  '<tool_call>',
  '<function_call>',
  '<function=',
  '<|python_tag|>',
  '[TOOL_CALLS]',
  '<|tool_call|>',
];

const OPENING_MARK = /<tool_call>|<function_call>|<\|python_tag\|>|\[TOOL_CALLS\]|<\|tool_call\|>|(?=<function=)/;
const CLOSING_MARK = /<\/(?:tool_call|function_call|function)>/;
const CALL_KEYS = ['name', 'arguments', 'parameters', 'type', 'id'];

/**
 * The calls that a text consists of. None if it holds anything else, as when it explains or quotes such a call.
 * Reading stops once there are more than `most`.
 */
export function readWrittenCalls(written: string, most: number): WrittenCall[] {
  const text = withoutFence(written.trim().replace(/^```xml/, '```')).trim();
  if (!CALL_MARKS.some((mark) => text.startsWith(mark))) return readJsonCalls(text) ?? [];

  const calls: WrittenCall[] = [];
  for (const block of text.split(OPENING_MARK)) {
    const [body = '', ...after] = block.split(CLOSING_MARK).map((part) => part.trim());
    if (after.some(Boolean)) return [];
    if (body && calls.length <= most) calls.push(...(readJsonCalls(body) ?? [readNamedCall(body)]).slice(0, most + 1));
  }
  return calls;
}

/** `{"name": …, "arguments": …}`, or a list of those. */
function readJsonCalls(text: string): WrittenCall[] | undefined {
  const root = treeOf(text);
  if (!root) return undefined;
  const calls = (root.type === 'array' ? (root.children ?? []) : [root]).map((node) => readJsonCall(node, text));
  return calls.every((call) => call !== undefined) ? calls : undefined;
}

function readJsonCall(node: Node, text: string): WrittenCall | undefined {
  const name: unknown = findNodeAtLocation(node, ['name'])?.value;
  const isCall = node.children?.every(({ children }) => CALL_KEYS.includes(children?.[0]?.value as string));
  if (typeof name !== 'string' || !isCall) return undefined;
  const given = findNodeAtLocation(node, ['arguments']) ?? findNodeAtLocation(node, ['parameters']);
  if (!given) return { name, arguments: '{}' };
  // As they were written, since parsing them would round a long number.
  const source = text.slice(given.offset, given.offset + given.length);
  return { name, arguments: given.type === 'string' ? (given.value as string) : source };
}

function treeOf(text: string): Node | undefined {
  try {
    // The tree's parser forgives errors, and a call with one must go back to the model.
    JSON.parse(text);
    return parseTree(text);
  } catch {
    return undefined;
  }
}

/** A call whose name stands before its arguments. Any other keeps its text, and is refused as unreadable. */
function readNamedCall(body: string): WrittenCall {
  const [start, name] = /^(?:<function=)?([\w.-]+)(?:>|\[ARGS\]|\s*(?=\{))/.exec(body) ?? [];
  if (!start || !name)
    return { name: /["']name["']\s*:\s*["']([\w.-]+)/.exec(body)?.[1] ?? '', arguments: `<tool_call>${body}` };
  const rest = body.slice(start.length).trim();
  return { name, arguments: rest.startsWith('<parameter=') ? readParameterTags(rest) : rest };
}

/** Qwen's `<parameter=city>Lima</parameter>`. Each value is text here, and is later read in its declared type. */
function readParameterTags(text: string): string {
  const values = new Map<string, string>();
  for (const tag of text.split('<parameter=').slice(1)) {
    const [, name, value] = /^([^>]+)>\n?([^]*?)\n?<\/parameter>\s*$/.exec(tag) ?? [];
    if (name === undefined || value === undefined) return text;
    values.set(name, value);
  }
  return JSON.stringify(Object.fromEntries(values));
}
