import { isObject } from '#core';
import type { Arguments } from '#runs';

/** For each JSON Pointer, the kinds of source and the tools that its value may come from. */
export type SourceRules = Record<string, string[]>;

export interface GuardedValue {
  path: string;
  value: string;
  allowed: string[];
}

/** The values that rules apply to. A rule holds whatever shape the model gives an argument, so it can't be sidestepped. */
export function* guardedValues(args: Arguments, rules: SourceRules): Generator<GuardedValue> {
  for (const [pointer, allowed] of Object.entries(rules)) {
    for (const found of valuesAt(args, keysOf(pointer), '')) yield { ...found, allowed };
  }
}

export function keysOf(pointer: string): string[] {
  const keys = pointer.split('/').slice(1);
  return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function pointerTo(path: string, key: string): string {
  return `${path}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

function* valuesAt(node: unknown, keys: string[], path: string): Generator<Omit<GuardedValue, 'allowed'>> {
  const [wanted, ...deeper] = keys;
  const isIndex = wanted === '*' || /^\d+$/.test(wanted ?? '');
  if (Array.isArray(node)) {
    for (const [index, item] of node.entries()) {
      if (!isIndex) yield* valuesAt(item, keys, `${path}/${index}`);
      else if (wanted === '*' || Number(wanted) === index) yield* valuesAt(item, deeper, `${path}/${index}`);
    }
  } else if (isObject(node)) {
    // An object where a list was expected stands for that list's one item.
    if (isIndex && deeper.length) yield* valuesAt(node, deeper, path);
    for (const [key, inner] of Object.entries(node)) {
      // Some servers read a JSON key in any case.
      const isWanted = wanted === undefined || wanted === '*' || wanted.toLowerCase() === key.toLowerCase();
      if (!isWanted) continue;
      if (!deeper.length && key.includes('@')) yield { path: pointerTo(path, key), value: key };
      // Beside the rest of the pointer, the object's plain values are only other fields.
      const isOtherField = wanted === '*' && deeper.length > 0 && typeof inner !== 'object';
      if (!isOtherField) yield* valuesAt(inner, deeper, pointerTo(path, key));
    }
  } else if (typeof node === 'string' ? node !== '' : typeof node === 'number' || typeof node === 'boolean') {
    yield { path, value: String(node) };
  }
}
