import { type Fields, fieldsOf, isObjectJson } from './loose-json.js';
import type { AssistantMessage } from './model.types.js';

export function legalName(name: string): string {
  return name.slice(0, 64).replace(/[^\w-]/g, '_') || 'unnamed';
}

export function legalArguments(text: string): string {
  return isObjectJson(text) ? text : '{}';
}

export function isBlank(text: string): boolean {
  return !/\S/.test(text);
}

/** What the model at `origin` left with this message. Another model's is never returned. */
export function ownData({ opaque }: AssistantMessage, origin: string): Readonly<Fields> {
  return fieldsOf(opaque?.origin === origin ? opaque.data : undefined);
}
