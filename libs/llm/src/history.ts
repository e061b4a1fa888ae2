import { type Fields, fieldsOf, isObjectJson } from './loose-json.js';
import type { AssistantMessage, Message, ToolCall } from './model.types.js';

type LegalCall = Pick<ToolCall, 'name' | 'arguments'>;

const NO_REPLY: Message = { role: 'assistant', content: '(No reply was given.)', calls: [] };

// Each request of a run repeats all the calls before it.
const legalCalls = new WeakMap<ToolCall, LegalCall>();

/** Gemini wants a letter or `_` first. */
export function legalToolName(name: string): string {
  return name
    .slice(0, 64)
    .replace(/[^\w-]/g, '_')
    .replace(/^[\d-]/, '_$&')
    .slice(0, 64);
}

/** A past call as every provider accepts it, whatever the model wrote. */
export function legalCall(call: ToolCall): LegalCall {
  let legal = legalCalls.get(call);
  if (!legal) {
    const name = legalToolName(call.name) || 'unnamed';
    legalCalls.set(call, (legal = { name, arguments: isObjectJson(call.arguments) ? call.arguments : '{}' }));
  }
  return legal;
}

/** Some providers refuse a user's message straight after a tool's, and none minds a reply between them. */
export function withTurnsTaken(messages: Message[]): Message[] {
  const said = messages.filter(
    (message) => message.role !== 'assistant' || message.calls.length || !isBlank(message.content),
  );
  return said.flatMap((message, index) =>
    message.role === 'user' && said[index - 1]?.role === 'tool' ? [NO_REPLY, message] : message,
  );
}

export function isBlank(text: string): boolean {
  return !/\S/.test(text);
}

/** What the model at `origin` left with this message. Another model's is never returned. */
export function ownData({ opaque }: AssistantMessage, origin: string): Readonly<Fields> {
  return fieldsOf(opaque?.origin === origin ? opaque.data : undefined);
}
