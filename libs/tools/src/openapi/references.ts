import { isObject } from '#core';
import { resolveReference } from '#llm';

/** An object of the description, of which nothing has been checked. */
export type Fields = Record<string, unknown>;

export const fieldsOf = (value: unknown): Fields => (isObject(value) ? value : {});

export const textOf = (value: unknown): string => (typeof value === 'string' ? value.trim() : '');

/** What a `$ref` points to. It never opens another file or an address. */
export function targetOf(reference: string, description: Fields): unknown {
  if (!reference.startsWith('#'))
    throw new Error(`the $ref ${reference} leads outside the file. Bundle the description into one file`);
  const target = resolveReference(reference.replace(/(%[\da-f]{2})+/gi, decodeURIComponent), description);
  if (!isObject(target) && typeof target !== 'boolean') throw new Error(`the $ref ${reference} leads to nothing`);
  return target;
}

/** The object at the end of a chain of `$ref`s, under the keys that stand beside them. */
export function dereference(value: unknown, description: Fields): Fields {
  const seen = new Set<string>();
  let fields = fieldsOf(value);
  while (typeof fields.$ref === 'string') {
    const { $ref: reference, ...siblings } = fields;
    if (seen.has(reference)) throw new Error(`the $ref ${reference} leads only to itself`);
    seen.add(reference);
    fields = { ...fieldsOf(targetOf(reference, description)), ...siblings };
  }
  return fields;
}
