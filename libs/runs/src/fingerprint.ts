import { createHash } from 'node:crypto';
import { isObject } from '#core';

function withSortedKeys(_: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/** The same for identical calls: those of one tool with equal arguments, in any order of keys. */
export function fingerprintOf(name: string, args: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify([name, args], withSortedKeys))
    .digest('base64');
}
