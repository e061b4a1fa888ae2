// Identifiers that are written in pieces.
import { identifier } from './identifiers.js';
import { phoneKeyOf } from './phones.js';
import { withPlainCharacters } from './plain-characters.js';
import type { Value } from './value.types.js';

// These shapes tell one from a row of figures.
const PHONE = '\\(?\\+\\d[-\\d ().]{6,22}|(?<![-.:]|\\b0\\d )(?:\\(\\d|0\\d)[-\\d ()]{6,22}';
const AMERICAN_PHONE = '[2-9]\\d\\d[- ]\\d{3}[- ]\\d{4}';
const REFERENCE = '[A-Z]{2,5}(?:/\\d{1,20}){2,5}';
const CARD = '\\d{4}(?: \\d{4}){3}';
const IBAN = '[A-Za-z]{2}\\d\\d(?: [A-Za-z\\d]{4}){2,7}(?: [A-Za-z\\d]{1,3})?';
const WHOLE_TEXT = new RegExp(`^(?:${PHONE}|${AMERICAN_PHONE}|${REFERENCE}|${CARD}|${IBAN})$`);
const ANYWHERE = new RegExp(
  `(?<!\\w)(?=(${PHONE}|${AMERICAN_PHONE}(?!\\d))|(${REFERENCE}|${CARD})(?!\\d)|(${IBAN})(?!\\w))`,
  'g',
);
const FEWEST_DIGITS = 9;

/** What may keep the pieces of one identifier apart. An IBAN may have a bank's four letters among them. */
const GAP = /^(?:\)?[- \u00a0\u202f]?\(?|\/|\s[A-Z]{4}\s)$/;
const IBAN_START = /^[a-z]{2}\d\d\s[a-z]{4}\s$/i;
const LONGEST_WHOLE = 64;

const isLongEnough = (text: string): boolean => text.replace(/\D/g, '').length >= FEWEST_DIGITS;

/** Whether it has to be found whole. Piece by piece, a changed country code would pass as a small number. */
export function isOneIdentifier(text: string): boolean {
  return WHOLE_TEXT.test(text.replace(/\s/g, ' ')) && (text.includes('/') || isLongEnough(text));
}

/** Those in a source, where other numbers may stand beside them: "020 7946 0958 9am-5pm". */
export function* identifiersInPieces(text: string): Generator<Value> {
  const plain = withPlainCharacters(text).replace(/[\u00a0\u202f]/g, ' ');
  for (const { 1: phone, 2: other, 3: iban, index } of plain.matchAll(ANYWHERE)) {
    if (other) yield identifier(other, index);
    // Its last group may be the sentence's next word, and in letters only.
    for (const whole of iban ? [iban, iban.replace(/(?: [a-z]+)+$/i, '')] : []) yield identifier(whole, index);
    let start = '';
    for (const group of phone?.split(' ') ?? []) {
      start += start ? ` ${group}` : group;
      const whole = start.replace(/[-().]+$/, '');
      if (/\d$/.test(whole) && isLongEnough(whole)) yield { ...identifier(whole, index), implies: [phoneKeyOf(whole)] };
    }
  }
}

const endOf = (value: Value): number => value.at + value.text.length;
const mayBePiece = ({ form, text }: Value): boolean =>
  form === 'identifier' || ((form === 'figure' || form === 'series') && !/[.,%]/.test(text));

const areNeighbours = (first: Value, second: Value, text: string): boolean =>
  GAP.test(text.slice(endOf(first), second.at)) || IBAN_START.test(text.slice(first.at, second.at));

/** Finds the rows of neighbours that only a space, a slash or a bracket keeps apart, and links each short one. */
export function* withWholes(values: Iterable<Value>, text: string): Generator<Value> {
  let row: Value[] = [];
  let rowStart = 0;
  let previousPiece: Value | undefined;
  for (const value of values) {
    const isPiece = mayBePiece(value);
    if (!isPiece || !previousPiece || !areNeighbours(previousPiece, value, text)) {
      yield* linkWholes(row, text);
      row = [];
      rowStart = value.at;
    }
    previousPiece = isPiece ? value : undefined;
    row.push(value);
    if (!isPiece || endOf(value) - rowStart > LONGEST_WHOLE) yield* row.splice(0);
  }
  yield* linkWholes(row, text);
}

/** Gives each piece of a row the identifiers that the row spells, with and without a short word before it. */
function linkWholes(row: Value[], text: string): Value[] {
  if (!row.length) return row;
  const { at } = row[0] as Value;
  const end = endOf(row.at(-1) as Value);
  const before = text.slice(Math.max(0, at - 8), at);
  const word = /(?<![\w-])[a-z]{1,5}(?: #?|[/#:])$/i.exec(before)?.[0];
  const leads = [...(row.length > 1 ? [/\+?\(?$/.exec(before)?.[0] ?? ''] : []), ...(word ? [word] : [])];
  const wholes = leads.map((lead) => identifier(text.slice(at - lead.length, end), at - lead.length));
  for (const piece of row) piece.wholes = wholes;
  return row;
}
