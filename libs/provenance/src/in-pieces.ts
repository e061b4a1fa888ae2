// Identifiers that are written in pieces, and have a shape that tells them from a row of figures.
import { withPlainCharacters } from './plain-characters.js';
import { identifier } from './values.js';
import type { Value } from './value.types.js';

const PHONE = '(?:[+(]\\d|0\\d)[-\\d ()]{6,22}';
const REFERENCE = '[A-Z]{2,5}(?:/\\d{1,20}){2,5}';
const CARD = '\\d{4}(?: \\d{4}){3}';
const WHOLE_TEXT = new RegExp(`^(?:${PHONE}|${REFERENCE})$`);
const ANYWHERE = new RegExp(`(?<!\\w)(?=((?<![-.:]|\\b0\\d )${PHONE})|(${REFERENCE}|${CARD})(?!\\d))`, 'g');
const FEWEST_PHONE_DIGITS = 9;

const isLongEnough = (text: string): boolean => text.replace(/\D/g, '').length >= FEWEST_PHONE_DIGITS;

/** Whether a field is one such identifier. Piece by piece, a changed country code would pass as a small number. */
export function isOneIdentifier(text: string): boolean {
  return WHOLE_TEXT.test(text) && (text.includes('/') || isLongEnough(text));
}

/** Those in a source, where other numbers may stand beside them: "020 7946 0958 9am-5pm". */
export function* identifiersInPieces(text: string): Generator<Value> {
  for (const { 1: phone = '', 2: other, index } of withPlainCharacters(text).matchAll(ANYWHERE)) {
    const ends = [...phone.matchAll(/\d(?= |[-()]*$)/g)].map((last) => phone.slice(0, last.index + 1));
    for (const whole of other ? [other] : ends.filter(isLongEnough)) yield identifier(whole, index);
  }
}
