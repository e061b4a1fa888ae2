import type { Json } from '../json.js';
import type { ModelRequest } from './request.js';
import type { Turn } from './wire.js';

const TOOL_NAME = /^[A-Za-z_][\w-]{0,63}$/;
const PROPERTY_NAME = /^[\w.-]{1,64}$/;

/** Everything for which some real provider would refuse this request. */
export function* objectionsTo({ style, body, turns, tools }: ModelRequest): Iterable<string> {
  if (!body.model) yield 'No model is named.';
  if (!turns.some(({ role }) => role === 'user')) yield 'There is no user message.';
  if (turns.at(-1)?.role === 'assistant') yield "The last message is the model's own.";
  if (turns.slice(1).some(({ role }) => role === 'system')) yield 'A system message is not the first.';
  if (turns.some(({ content }) => !content.isWellFormed())) yield 'A message has an unpaired surrogate.';
  if (body.stream_options && !body.stream) yield 'stream_options is set without stream.';
  if (style === 'chat' && body.tools?.length === 0) yield 'tools is an empty list.';
  if (new Set(tools.map(({ name }) => name)).size < tools.length) yield 'Two tools have one name.';
  for (const { name, parameters } of tools) {
    if (!TOOL_NAME.test(name)) yield `The tool name "${name}" is illegal.`;
    if (parameters?.type !== 'object') yield `The parameters of ${name} are not an object schema.`;
    if (Object.keys(parameters?.properties ?? {}).some((key) => !PROPERTY_NAME.test(key)))
      yield `A parameter of ${name} has an illegal name.`;
    if (/"pattern":"[^"]*\\p\{/.test(JSON.stringify(parameters))) yield `A pattern of ${name} is not Python's.`;
    if (hasBareArray(parameters)) yield `An array in the parameters of ${name} has no items.`;
  }
  yield* objectionsToCalls(turns);
  if (Array.isArray(body.input)) yield* objectionsToReasoning(body.input);
}

function* objectionsToCalls(turns: Turn[]): Iterable<string> {
  const seen = new Set<string>();
  const unanswered = new Set<string>();
  for (const { role, content, calls, callId } of turns) {
    if (role === 'tool') {
      if (!unanswered.delete(callId!)) yield `The result for ${callId} answers no open call.`;
      continue;
    }
    for (const id of unanswered) yield `The call ${id} is followed by a message before its result.`;
    unanswered.clear();
    if (role === 'assistant' && !content && !calls.length) yield 'An assistant message is empty.';
    for (const call of calls) {
      if (!call.id || call.id.length > 40) yield `The call id "${call.id}" is not 1 to 40 characters.`;
      if (seen.has(call.id)) yield `The call id ${call.id} is used twice.`;
      if (!TOOL_NAME.test(call.name)) yield `The called name "${call.name}" is illegal.`;
      if (!isJsonObject(call.arguments)) yield `The arguments of ${call.id} are not a JSON object.`;
      seen.add(call.id);
      unanswered.add(call.id);
    }
  }
  for (const id of unanswered) yield `The call ${id} has no result.`;
}

function* objectionsToReasoning(items: Json[]): Iterable<string> {
  for (const [index, item] of items.entries()) {
    if (item.type !== 'reasoning') continue;
    const next = items[index + 1];
    if (!item.encrypted_content) yield 'A reasoning item has no encrypted content, and none is stored.';
    if (next?.role !== 'assistant' && !['reasoning', 'function_call'].includes(next?.type)) {
      yield 'A reasoning item came back without what followed it.';
    }
  }
}

function hasBareArray(schema: Json): boolean {
  if (typeof schema !== 'object' || schema === null) return false;
  return (schema.type === 'array' && !schema.items) || Object.values(schema).some(hasBareArray);
}

function isJsonObject(text: string): boolean {
  try {
    return JSON.parse(text) !== null && text.trimStart().startsWith('{');
  } catch {
    return false;
  }
}
