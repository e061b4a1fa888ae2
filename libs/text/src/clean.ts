/** Replaces what PostgreSQL and providers refuse, U+0000 and unpaired surrogates, with U+FFFD. */
export function cleanText(text: string): string {
  return text.toWellFormed().replaceAll('\0', '\ufffd');
}

/** How deep a request's body or a call's arguments may nest, which keeps every walk over them on the stack. */
export const MAX_JSON_DEPTH = 64;

/** A JSON value with every string and key cleaned. Throws a RangeError if it nests beyond `depth`. */
export function cleanJson<T>(value: T, depth: number = MAX_JSON_DEPTH): T {
  if (isClean(value, depth)) return value;
  if (typeof value === 'string') return cleanText(value) as T;
  if (depth === 0) throw new RangeError(`JSON may nest at most ${MAX_JSON_DEPTH} levels deep.`);
  if (Array.isArray(value)) return value.map((item: unknown) => cleanJson(item, depth - 1)) as T;
  return Object.fromEntries(
    Object.entries(value as object).map(([key, item]) => [cleanText(key), cleanJson(item, depth - 1)]),
  ) as T;
}

/** Nearly everything is, and then needs no copy. */
function isClean(value: unknown, depth: number): boolean {
  if (typeof value === 'string') return value.isWellFormed() && !value.includes('\0');
  if (value === null || typeof value !== 'object') return true;
  if (depth === 0) return false;
  for (const key in value) {
    if (!isClean(key, depth) || !isClean((value as Record<string, unknown>)[key], depth - 1)) return false;
  }
  return true;
}
