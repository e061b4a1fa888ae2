import { types } from 'node:util';

/** Where objects point at each other in many ways, their paths are far more than they are. */
const MOST_VALUES = 1_000_000;
const DEEPEST = 200;

/** What a team's tool returned, as the model is given it. */
export function asResultText(returned: unknown): string {
  return typeof returned === 'string' ? returned : asJson(returned);
}

/** Any value as JSON. It never throws, since a call has had its effect by now. What has no text is named. */
export function asJson(whole: unknown): string {
  const ancestors = new Set<unknown>();
  let count = 0;

  function plain(read: () => unknown): unknown {
    try {
      const value = read();
      if (typeof value === 'bigint') return String(value);
      if (typeof value !== 'object' || value === null) return value;
      if (ancestors.has(value)) return '[Circular]';
      if (++count > MOST_VALUES || ancestors.size > DEEPEST) return '[Left out]';
      ancestors.add(value);
      try {
        return contentsOf(value);
      } finally {
        ancestors.delete(value);
      }
    } catch {
      return '[Unreadable]';
    }
  }

  function contentsOf(value: object): unknown {
    const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
    const size = bytesIn(value, kind);
    if (size !== undefined) return `[${kind} of ${size} bytes]`;
    if ('toJSON' in value && typeof value.toJSON === 'function') {
      const own = (value as { toJSON(): unknown }).toJSON();
      if (own !== value) return plain(() => own);
    }
    if (types.isBoxedPrimitive(value)) return plain(() => value.valueOf());
    if (types.isRegExp(value)) return String(value);
    if (types.isNativeError(value)) return { name: value.name, message: value.message, ...fieldsOf(value) };
    if (Symbol.iterator in value) return itemsOf(value as Iterable<unknown>, kind);
    const fields = fieldsOf(value);
    const isOpaque = Symbol.asyncIterator in value || (kind !== 'Object' && !Object.keys(fields).length);
    return isOpaque ? `[${kind === 'Object' ? value.constructor.name : kind}]` : fields;
  }

  function fieldsOf(value: object): object {
    return Object.fromEntries(Object.keys(value).map((key) => [key, plain(() => Reflect.get(value, key))]));
  }

  function itemsOf(value: Iterable<unknown>, kind: string): unknown {
    const items: unknown[] = [];
    for (const item of value) {
      if (++count > MOST_VALUES) return [...items, '[Left out]'];
      items.push(plain(() => item));
    }
    const isKeyed =
      kind === 'Map' && (items as unknown[][]).every(([key]) => ['string', 'number'].includes(typeof key));
    const keyed = isKeyed ? Object.fromEntries(items as [string, unknown][]) : undefined;
    return keyed && Object.keys(keyed).length === items.length ? keyed : items;
  }

  return JSON.stringify(plain(() => whole)) ?? 'null';
}

/** Undefined unless the value is mere bytes. */
function bytesIn(value: object, kind: string): number | undefined {
  if (kind === 'Blob' || kind === 'File') return (value as Blob).size;
  const isBytes = types.isUint8Array(value) || types.isAnyArrayBuffer(value) || types.isDataView(value);
  return isBytes ? value.byteLength : undefined;
}
