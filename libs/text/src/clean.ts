/** Replaces what PostgreSQL and providers refuse, U+0000 and unpaired surrogates, with U+FFFD. */
export function cleanText(text: string): string {
  return text.toWellFormed().replaceAll('\0', '\ufffd');
}

/** How deep a request's body or a call's arguments may nest, which keeps every walk over them on the stack. */
export const MAX_JSON_DEPTH = 64;

/** A copy of a JSON value with every string and key cleaned. Throws a RangeError if it nests beyond `depth`. */
export function cleanJson<T>(value: T, depth: number = MAX_JSON_DEPTH): T {
  if (typeof value === 'string') return cleanText(value) as T;
  if (value === null || typeof value !== 'object') return value;
  if (depth === 0) throw new RangeError(`JSON may nest at most ${MAX_JSON_DEPTH} levels deep.`);
  if (Array.isArray(value)) return value.map((item: unknown) => cleanJson(item, depth - 1)) as T;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [cleanText(key), cleanJson(item, depth - 1)]),
  ) as T;
}
