// A provider may send anything in any field, so its JSON is read through these: the wrong type counts as absent.
import { isObject, parseJson } from '#core';

export type Fields = Record<string, unknown>;

const NO_FIELDS: Readonly<Fields> = Object.freeze({});
const NO_ITEMS: readonly unknown[] = Object.freeze([]);

export { isObject };

export function fieldsOf(value: unknown): Readonly<Fields> {
  return isObject(value) ? value : NO_FIELDS;
}

export function itemsOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : NO_ITEMS;
}

export function stringOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** A token count, small enough to be summed in an integer column. */
export function countOf(value: unknown): number {
  return typeof value === 'number' && value > 0 && value < 1e8 ? Math.round(value) : 0;
}

/** A call's arguments as text. Some servers send the object itself. */
export function argumentsOf(value: unknown): string {
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : stringOf(value);
}

export function isObjectJson(text: string): boolean {
  return isObject(parseJson(text));
}
