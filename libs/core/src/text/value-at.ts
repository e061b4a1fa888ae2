import { isObject } from './is-object.js';

/** The value under a name, or else at that dotted path. The name goes first, since a claim's is often a URL. */
export function valueAt(whole: unknown, path: string): unknown {
  const fieldOf = (value: unknown, key: string): unknown =>
    isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  return fieldOf(whole, path) ?? path.split('.').reduce(fieldOf, whole);
}
