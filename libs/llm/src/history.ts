import { type Fields, fieldsOf, isObjectJson } from './loose-json.js';
import type { AssistantMessage, ToolCall, UserMessage } from './model.types.js';
import type { Allows } from './refusals.js';

type LegalCall = Pick<ToolCall, 'name' | 'arguments'>;

// Each request of a run repeats all the calls before it.
const legalCalls = new WeakMap<ToolCall, LegalCall>();

/** A past call as every provider accepts it, whatever the model wrote. */
export function legalCall(call: ToolCall): LegalCall {
  let legal = legalCalls.get(call);
  if (!legal) {
    const name = call.name.slice(0, 64).replace(/[^\w-]/g, '_') || 'unnamed';
    legalCalls.set(call, (legal = { name, arguments: isObjectJson(call.arguments) ? call.arguments : '{}' }));
  }
  return legal;
}

/** A user's message as this model takes it. One that has refused its images is told of them instead. */
export function legalUserMessage(
  { content, images = [] }: UserMessage,
  allows: Allows,
): { text: string; images: string[] } {
  if (!images.length || allows('images')) return { text: content, images };
  return { text: `${content}\n\n[The images could not be shown to you. Tell the user so.]`, images: [] };
}

export function isBlank(text: string): boolean {
  return !/\S/.test(text);
}

/** What the model at `origin` left with this message. Another model's is never returned. */
export function ownData({ opaque }: AssistantMessage, origin: string): Readonly<Fields> {
  return fieldsOf(opaque?.origin === origin ? opaque.data : undefined);
}
