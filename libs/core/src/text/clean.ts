/** Replaces what PostgreSQL and providers refuse, U+0000 and unpaired surrogates, with U+FFFD. */
export function cleanText(text: string): string {
  return text.toWellFormed().replaceAll('\0', '\ufffd');
}

/** How deep a request's body or a call's arguments may nest, which keeps every walk over them on the stack. */
const MAX_JSON_DEPTH = 64;

/** A JSON value with every string and key cleaned. Throws a RangeError if it nests beyond `depth`. */
export function cleanJson<T>(value: T, depth: number = MAX_JSON_DEPTH): T {
  if (typeof value === 'string') return (value.isWellFormed() && !value.includes('\0') ? value : cleanText(value)) as T;
  if (value === null || typeof value !== 'object') return value;
  if (depth === 0) throw new RangeError(`JSON may nest at most ${MAX_JSON_DEPTH} levels deep.`);
  // Each value is visited once. Nearly everything is clean, and then needs no copy.
  return (Array.isArray(value) ? cleanItems(value, depth - 1) : cleanFields(value as Fields, depth - 1)) as T;
}

type Fields = Record<string, unknown>;

function cleanItems(items: unknown[], depth: number): unknown[] {
  let copy: unknown[] | undefined;
  items.forEach((item, index) => {
    const cleaned = cleanJson(item, depth);
    if (Object.is(cleaned, item)) return;
    copy ??= [...items];
    copy[index] = cleaned;
  });
  return copy ?? items;
}

function cleanFields(fields: Fields, depth: number): Fields {
  const keys = Object.keys(fields);
  const values = keys.map((key) => fields[key]);
  const cleanKeys = cleanItems(keys, depth) as string[];
  const cleanValues = cleanItems(values, depth);
  if (cleanKeys === keys && cleanValues === values) return fields;
  return Object.fromEntries(cleanKeys.map((key, index) => [key, cleanValues[index]]));
}
