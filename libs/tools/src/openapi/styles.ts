// How OpenAPI writes a value in a path, a query, a header or a form.
import { isObject } from '#core';

export interface Styled {
  name: string;
  /** One of OpenAPI's, or `json` for a value that is sent as one JSON text. */
  style: string;
  explode: boolean;
}

/** A name as it is, and a value that is already percent-encoded. */
export type Pair = [name: string, encoded: string];

const DELIMITERS = new Map([
  ['spaceDelimited', '%20'],
  ['pipeDelimited', '%7C'],
]);

/** No style but `deepObject` says how to write a nested value, so that is JSON. */
export const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

const encode = (value: unknown): string => encodeURIComponent(asText(value));

const presentEntries = (value: object): [string, unknown][] =>
  Object.entries(value).filter(([, item]) => item !== null);

function itemsIn(value: unknown, explode: boolean, write: (item: unknown) => string): string[] {
  if (typeof value !== 'object' || value === null) return [write(value)];
  return presentEntries(value).map(([key, item]) => {
    if (Array.isArray(value)) return write(item);
    return `${write(key)}${explode ? '=' : ','}${write(item)}`;
  });
}

export function inPath({ name, style, explode }: Styled, value: unknown): string {
  if (style === 'json') return encode(JSON.stringify(value));
  const items = itemsIn(value, explode, encode);
  if (style === 'label') return `.${items.join(explode ? '.' : ',')}`;
  if (style !== 'matrix') return items.join();
  if (!explode) return `;${encode(name)}=${items.join()}`;
  return items.map((item) => (isObject(value) ? `;${item}` : `;${encode(name)}=${item}`)).join('');
}

export function inHeader({ style, explode }: Styled, value: unknown): string {
  return style === 'json' ? JSON.stringify(value) : itemsIn(value, explode, asText).join();
}

export function inQuery({ name, style, explode }: Styled, value: unknown): Pair[] {
  if (value === null) return [];
  if (style === 'json') return [[name, encode(JSON.stringify(value))]];
  if (style === 'deepObject') return inBrackets(name, value);
  if (typeof value !== 'object') return [[name, encode(value)]];
  const entries = presentEntries(value);
  if (explode) return entries.map(([key, item]) => [Array.isArray(value) ? name : key, encode(item)]);
  const items = Array.isArray(value) ? entries.map(([, item]) => item) : entries.flat();
  return items.length ? [[name, items.map(encode).join(DELIMITERS.get(style) ?? ',')]] : [];
}

function inBrackets(name: string, value: unknown): Pair[] {
  if (typeof value !== 'object' || value === null) return [[name, encode(value)]];
  return presentEntries(value).flatMap(([key, item]) => inBrackets(`${name}[${key}]`, item));
}

export function joinPairs(pairs: Pair[]): string {
  return pairs.map(([name, encoded]) => `${encode(name)}=${encoded}`).join('&');
}
