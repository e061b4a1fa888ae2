// The values that the model wrote, in a call or an answer.
import { timeKey } from './calendar-keys.js';
import { YEAR } from './dates.js';
import { isOneIdentifier } from './in-pieces.js';
import type { Value } from './value.types.js';

export interface StatedValue extends Value {
  needsSource: boolean;
  parts?: StatedValue[];
}

/** In one call or answer. */
export const MOST_VALUES = 10_000;

const LARGEST_FREE_NUMBER = 12;
const IS_YEAR = new RegExp(`^${YEAR}$`);
const QUARTER = new RegExp(`^q[1-4] ${YEAR}`, 'i');
const DATE_FIELDS: Record<string, number> = { day: 31, hour: 24, minute: 59, second: 59 };
const DAYS_BOUNDS = [timeKey(0), timeKey(-1), `${timeKey(-1)}:59`];

/** `context` is the text that the value stands in, and `field` the last word of that text's name, if it has one. */
export function stated(value: Value, context: string, field: string): StatedValue {
  const whole = value.wholes?.find(({ text }) => isOneIdentifier(text));
  if (whole) return { ...whole, form: 'identifier', needsSource: true };
  // Piece by piece, "9 250" would pass wherever 250 does, and "1,5" anywhere.
  const isWhole = value.form === 'date' || (value.form === 'series' && value.text.includes(' '));
  const isDecimal = value.form === 'series' && value.text.includes(',');
  const parts = isWhole ? undefined : value.parts?.map((part) => stated(part, context, field));
  return {
    ...value,
    keys: value.isScaled ? value.keys.slice(1) : value.keys,
    needsSource: !isFree(value, context, field),
    parts: isDecimal ? parts?.map((part) => ({ ...part, needsSource: true })) : parts,
  };
}

/** Stands for the values beyond the limit. It has no source, so that none can be slipped in behind the others. */
export function untraced(text: string, at: number): StatedValue {
  return { form: 'identifier', text, at, keys: [], needsSource: true };
}

/** What a model may rightly work out for itself: a small whole number, a year, or where a day begins and ends. */
function isFree({ form, text, keys: [key = ''], at, isScaled }: Value, context: string, field: string): boolean {
  if (form === 'date') return key.startsWith('period ');
  if (form === 'time') return DAYS_BOUNDS.includes(key);
  if (/^\d\d?(?:st|nd|rd|th)$/.test(text) || QUARTER.test(context.slice(at, at + 'Q1 2027'.length))) return true;
  const isWhole = /^\d+$/.test(key) && (form === 'figure' ? !isScaled && !/(?:%|cent)$/i.test(text) : key.length <= 2);
  if (!isWhole) return false;
  if (Number(key) <= (Object.hasOwn(DATE_FIELDS, field) ? (DATE_FIELDS[field] as number) : LARGEST_FREE_NUMBER))
    return true;
  const before = context.slice(Math.max(0, at - 8), at);
  const isSearched = /^(?:q|query|search)$/.test(field) && /[a-z] $/i.test(before);
  return IS_YEAR.test(text) && (field === 'year' || isSearched || /\b(?:in|since|until|year|q[1-4]) $/i.test(before));
}
