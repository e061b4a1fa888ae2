import type { SlicedWork } from '#core';
import type { GuardedValue } from './guarded-values.js';
import { withoutEscapes } from './source-escapes.js';
import type { SourceIndex } from './source-index.js';
import type { SourceText } from './source-text.js';
import { foldCase, holdsNumber, holdsText, isNumber, mentionsText } from './whole-values.js';

/** In a rule these name kinds of source, and every other name is a tool's. */
export const SOURCE_KINDS = ['user', 'staff', 'system', 'memory', 'file', 'knowledge'];

export const MOST_GUARDED_VALUES = 1000;
const LONGEST_GUARDED_VALUE = 4000;

/** The values that stand whole in none of the sources that their rules allow. */
export function* findUntrusted(values: GuardedValue[], indexes: SourceIndex[]): SlicedWork<GuardedValue[]> {
  const untrusted = new Set(values);
  for (const index of indexes) {
    for (const source of index.texts()) {
      if (!untrusted.size) return [];
      const sought = [...untrusted].filter((guarded) => maySupply(source, guarded));
      for (const trusted of sought.length ? yield* foundIn(source, sought) : []) untrusted.delete(trusted);
      yield;
    }
  }
  return [...untrusted];
}

function maySupply({ source, tool }: SourceText, { value, allowed }: GuardedValue): boolean {
  const isAllowed = allowed.some((name) => name === (SOURCE_KINDS.includes(name) ? source.kind : tool));
  return isAllowed && value.length <= LONGEST_GUARDED_VALUE;
}

function* foundIn(source: SourceText, sought: GuardedValue[]): SlicedWork<GuardedValue[]> {
  const text = withoutEscapes(source.text);
  const echo = withoutEscapes(source.echoOf ?? '');
  const [foldedText, foldedEcho] = [foldCase(text), foldCase(echo)];
  const found: GuardedValue[] = [];
  for (const guarded of sought) {
    const value = foldCase(guarded.value);
    const isHeld = isNumber(value)
      ? (yield* holdsNumber(text, value)) && !(yield* holdsNumber(echo, value))
      : yield* holdsText(foldedText, value);
    if (isHeld && !(yield* mentionsText(foldedEcho, value))) found.push(guarded);
    yield;
  }
  return found;
}
