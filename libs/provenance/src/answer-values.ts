import type { SlicedWork } from '#core';
import { type StatedValue, stated, MOST_VALUES, untraced } from './stated-values.js';
import { Outline } from './outline.js';
import { isEnding } from './short-forms.js';
import { characterOf, LOOKS_LIKE_JSON, STRING_OR_COMMA } from './source-escapes.js';
import { findValues } from './values.js';
import type { Value } from './value.types.js';

export interface Answer {
  /** As the model wrote it. */
  content: string;
  /** As its reader sees it. The values' places are in this. */
  prose: string;
  values: StatedValue[];
  /** Where a place in `prose` is in `content`. */
  offsetOf(at: number): number;
}

/** Of Markdown and of JSON. */
const ESCAPE = /\\(?:u[\da-fA-F]{4}|[nrt]|([!-/:-@[-`{-~]))/g;

/** The identifiers and figures of an answer, in prose, Markdown or JSON. */
export function* valuesInAnswer(content: string): SlicedWork<Answer> {
  const { prose, offsetOf } = asRead(content);
  const values: StatedValue[] = [];
  const outline = new Outline(prose);
  for (const value of findValues(prose)) {
    yield;
    const { at } = value;
    if (values.length === MOST_VALUES) {
      values.push(untraced(value.text, at));
      break;
    }
    if (!outline.isOwnNumber(value)) values.push(statedInProse(value, prose));
  }
  return { content, prose, values, offsetOf };
}

function statedInProse(value: Value, prose: string): StatedValue {
  const said = stated(value, prose, '');
  // In "the card ending in 2079" that is no year.
  return value.text.length > 2 && isEnding(value, prose) ? { ...said, needsSource: true } : said;
}

function asRead(content: string): Pick<Answer, 'prose' | 'offsetOf'> {
  const isJson = LOOKS_LIKE_JSON.test(content);
  // In JSON, [101,102] is two figures.
  const text = isJson ? content.replace(STRING_OR_COMMA, (piece) => (piece === ',' ? ';' : piece)) : content;
  /** After each escape: its end in the prose, and how much shorter the prose is by then. */
  const shifts: { from: number; by: number }[] = [];
  let removed = 0;
  const prose = text.replace(ESCAPE, (escape, sign: string | undefined, at: number) => {
    if (!sign && !isJson) return escape;
    removed += escape.length - 1;
    shifts.push({ from: at + escape.length - removed, by: removed });
    return characterOf(escape);
  });
  return { prose, offsetOf: (at) => at + (shifts.findLast(({ from }) => from <= at)?.by ?? 0) };
}
