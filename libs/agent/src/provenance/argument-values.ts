import type { Arguments } from '#runs';
import { COMPACT_DATE, YEAR } from './dates.js';
import { isOneIdentifier } from './in-pieces.js';
import { findValues, identifier, type Value } from './values.js';

export interface ArgumentValue extends Value {
  needsSource: boolean;
  parts?: ArgumentValue[];
}

export interface Field {
  /** A JSON Pointer. */
  path: string;
  values: ArgumentValue[];
}

const LARGEST_FREE_NUMBER = 12;
const IS_YEAR = new RegExp(`^${YEAR}$`);
const IS_COMPACT_DATE = new RegExp(`^${COMPACT_DATE}$`);
const DATE_FIELDS: Record<string, number> = { day: 31, hour: 24, minute: 59, second: 59 };
const FUNCTION_OR_CONSTANT = /\b[a-z]\w{0,15}(?=\()|\b(?:pi|e|mod)\b/gi;

/** The fields of a call's arguments, however deep, that hold identifiers or figures. */
export function valuesInArguments(args: Arguments): Field[] {
  const walk = (node: unknown, path: string, field: string): Field[] => {
    if (typeof node === 'string' || typeof node === 'number')
      return [{ path, values: valuesInField(String(node), field) }];
    if (!node || typeof node !== 'object') return [];
    return Object.entries(node).flatMap(([key, child]) => {
      const inner = `${path}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
      if (Array.isArray(node)) return walk(child, inner, field);
      // A name such as "SKU-1042" is a value too, and one such as "line2" is not.
      const inKey = key.includes('@') || key.replace(/\D/g, '').length >= 3 ? valuesInField(key, '') : [];
      return [{ path: inner, values: inKey }, ...walk(child, inner, lastWordOf(key))];
    });
  };
  return walk(args, '', '').filter(({ values }) => values.length);
}

/** What a field holds. `price_per_hour` holds no hour. */
function lastWordOf(key: string): string {
  const [last = '', before] = key
    .split(/[^a-zA-Z]|(?<=[a-z])(?=[A-Z])/)
    .map((word) => word.toLowerCase())
    .reverse();
  return before === 'per' ? '' : last;
}

function valuesInField(text: string, field: string): ArgumentValue[] {
  const isSum = isArithmetic(text, field);
  // In arithmetic every sign ends a figure, and a comma in a function's brackets does too.
  const signs = /[a-z]\(/i.test(text) ? /(?<!\de)[-+]|[/\s(),]/gi : /(?<!\de)[-+]|[/\s()]/gi;
  const values = findValues(isSum ? text.replace(FUNCTION_OR_CONSTANT, ';').replace(signs, ';') : text);
  const isInPieces = !isSum && values.length > 1 && values.every(({ form }) => form !== 'date');
  if (isInPieces && isOneIdentifier(text)) return [{ ...identifier(text, 0), needsSource: true, parts: undefined }];
  const place = (value: Value): ArgumentValue => ({
    ...value,
    keys: value.isScaled ? value.keys.slice(1) : value.keys,
    needsSource: !isFree(value, text, isSum ? '' : field),
    parts: value.form === 'date' ? undefined : value.parts?.map(place),
  });
  // A negative number keeps its sign for the reader.
  return values.map((value) => place(text === `-${value.text}` ? { ...value, text } : value));
}

/** "350-122" is a sum in a field called `expression`, and an identifier in one called `phone`. */
function isArithmetic(text: string, field: string): boolean {
  const bare = text.replace(FUNCTION_OR_CONSTANT, '*').replace(/(?<=\d)e(?=[-+]?\d)/gi, '');
  if (!/^[-+*/^%=!×÷(),.\s\d]+$/.test(bare)) return false;
  return /[*^=×÷]|[\d)] ?\+| [-/] /.test(bare) || /^(?:expr|formula|equation|calc|math)/.test(field);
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
