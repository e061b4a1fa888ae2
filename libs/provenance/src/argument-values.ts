import { isObject, type SlicedWork } from '#core';
import type { Arguments } from '#runs';
import { type StatedValue, stated, MOST_VALUES, untraced } from './stated-values.js';
import { pointerTo } from './guarded-values.js';
import { findValues } from './values.js';
import type { Value } from './value.types.js';

export interface Field {
  /** A JSON Pointer. */
  path: string;
  values: StatedValue[];
}

const UNTRACED = untraced(`more than ${MOST_VALUES} values`, 0);
const FUNCTION_OR_CONSTANT = /\b[a-z]\w{0,15}(?=\()|\b(?:pi|e|mod)\b/gi;

/** The fields of a call's arguments, however deep, that hold identifiers or figures. */
export function* valuesInArguments(args: Arguments): SlicedWork<Field[]> {
  const fields: Field[] = [];
  let room = MOST_VALUES;
  for (const { path, text, field } of textsIn(args, '', '')) {
    const values = yield* valuesInField(text, field, room);
    if (values.length > room) return [...fields, { path, values: [...values.slice(0, room), UNTRACED] }];
    if (values.length) fields.push({ path, values });
    room -= values.length;
    yield;
  }
  return fields;
}

function* textsIn(
  node: unknown,
  path: string,
  field: string,
): Generator<{ path: string; text: string; field: string }> {
  if (typeof node === 'string' || typeof node === 'number') yield { path, text: String(node), field };
  else if (Array.isArray(node))
    for (const [index, item] of node.entries()) yield* textsIn(item, `${path}/${index}`, field);
  else if (isObject(node)) {
    for (const key of Object.keys(node)) {
      const inner = pointerTo(path, key);
      // A name such as "SKU-1042" is a value too, and one such as "line2" is not.
      if (key.includes('@') || key.replace(/\D/g, '').length >= 3) yield { path: inner, text: key, field: '' };
      yield* textsIn(node[key], inner, lastWordOf(key));
    }
  }
}

/** What a field holds. `price_per_hour` holds no hour. */
function lastWordOf(key: string): string {
  const [last = '', before] = key
    .split(/[^a-zA-Z]|(?<=[a-z])(?=[A-Z])/)
    .map((word) => word.toLowerCase())
    .reverse();
  return before === 'per' ? '' : last;
}

/** It stops once it has more than `most`. */
function* valuesInField(text: string, field: string, most: number): SlicedWork<StatedValue[]> {
  const isSum = isArithmetic(text, field);
  // In arithmetic every sign ends a figure, and a comma in a function's brackets does too.
  const signs = /[a-z]\(/i.test(text) ? /(?<!\de)[-+]|[/\s(),]/gi : /(?<!\de)[-+]|[/\s()]/gi;
  const values: Value[] = [];
  for (const value of findValues(isSum ? text.replace(FUNCTION_OR_CONSTANT, ';').replace(signs, ';') : text)) {
    if (values.push(value) > most) break;
    yield;
  }
  const isProse = !isSum && /\p{L}{2}|\p{Sc}/u.test(text);
  const place = (value: Value): StatedValue =>
    stated(isProse ? value : asProgramsRead(value), text, isSum ? '' : field);
  // A number keeps its sign for the reader, and a telephone's its plus.
  return values.map((value) =>
    place(text === `-${value.text}` || text === `+${value.text}` ? { ...value, text } : value),
  );
}

/** To a program "1.500" is not 1500, nor "10:00" the evening. */
function asProgramsRead(value: Value): Value {
  return { ...value, otherwise: value.otherwise?.filter(({ form }) => form === 'date') };
}

/** "350-122" is a sum in a field called `expression`, and an identifier in one called `phone`. */
function isArithmetic(text: string, field: string): boolean {
  if (/\d{4}-\d\d-\d\d(?!\d)/.test(text)) return false;
  const bare = text.replace(FUNCTION_OR_CONSTANT, '*').replace(/(?<=\d)e(?=[-+]?\d)/gi, '');
  if (!/^[-+*/^%=!×÷(),.\s\d]+$/.test(bare)) return false;
  return /[*^=×÷]|[\d)] ?\+| [-/] /.test(bare) || /^(?:expr|formula|equation|calc|math)/.test(field);
}
