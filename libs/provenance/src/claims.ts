// A claim is a value that the model wrote, in a call or an answer.
import { COMPACT_DATE, YEAR } from './dates.js';
import type { Value } from './value.types.js';

export interface Claim extends Value {
  needsSource: boolean;
  parts?: Claim[];
}

/** In one call or answer. */
export const MOST_VALUES = 10_000;

const LARGEST_FREE_NUMBER = 12;
const IS_YEAR = new RegExp(`^${YEAR}$`);
const IS_COMPACT_DATE = new RegExp(`^${COMPACT_DATE}$`);
const DATE_FIELDS: Record<string, number> = { day: 31, hour: 24, minute: 59, second: 59 };

/** `context` is the text that the value stands in, and `field` the last word of that text's name, if it has one. */
export function claimOf(value: Value, context: string, field: string): Claim {
  return {
    ...value,
    keys: value.isScaled ? value.keys.slice(1) : value.keys,
    needsSource: !isFree(value, context, field),
    parts: value.form === 'date' ? undefined : value.parts?.map((part) => claimOf(part, context, field)),
  };
}

/** Stands for the values beyond the limit. It has no source, so that none can be slipped in behind the others. */
export function untraced(text: string, at: number): Claim {
  return { form: 'identifier', text, at, keys: [], needsSource: true };
}

/** Small whole numbers and dates, which a model may rightly work out for itself. */
function isFree({ form, text, keys: [key = ''], at, isScaled }: Value, context: string, field: string): boolean {
  if (form === 'date' || /^\d\d?(?:st|nd|rd|th)$/.test(text)) return true;
  if (field === 'date' && IS_COMPACT_DATE.test(text)) return true;
  const isWhole = /^\d+$/.test(key) && (form === 'figure' ? !isScaled && !/(?:%|cent)$/i.test(text) : key.length <= 2);
  if (!isWhole) return false;
  if (Number(key) <= (Object.hasOwn(DATE_FIELDS, field) ? (DATE_FIELDS[field] as number) : LARGEST_FREE_NUMBER))
    return true;
  const before = context.slice(Math.max(0, at - 8), at);
  const isSearched = /^(?:q|query|search)$/.test(field) && /[a-z] $/i.test(before);
  return IS_YEAR.test(text) && (field === 'year' || isSearched || /\b(?:in|since|until|year|q[1-4]) $/i.test(before));
}
