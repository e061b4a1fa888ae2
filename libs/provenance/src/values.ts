// Finds the identifiers and figures of a text. Two values match if they share a key. No pattern here goes back
// further than a bounded distance, so the cost grows in line with the text.
import { DATE, YEAR } from './dates.js';
import { figureKeys, IN_MYRIADS, isScaleWord, myriadsKey } from './figures.js';
import { LINK, linkKeys, MAY_HOLD_LINK, SCHEME } from './links.js';
import { withPlainCharacters } from './plain-characters.js';
import { CURRENCY, isUnit } from './units.js';
import type { Value } from './value.types.js';

// Scripts that are written without spaces are left out, so that they end a token.
const LETTER = '\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}';
const WORD = `[${LETTER}\\d]+`;
const LEAD = '[1-9]\\d{0,2}';
const GROUPED = `${LEAD}(?:(?:,\\d{2,3}){0,9},\\d{3}|(?:['’]\\d{3}){1,9})(?:\\.\\d+)?`;
const SPACED = `${LEAD}(?:[ \\u00a0\\u202f]\\d{3}){1,9}[.,]\\d{1,2}`;
const CONTINENTAL = [
  `${LEAD}(?:\\.\\d{3}){1,9},\\d{1,9}`,
  // With check digits after it, "123.456.789-09" is a tax number.
  `${LEAD}(?:\\.\\d{3}){2,9}(?![-/]\\d{1,4}(?![.,]?\\d))`,
  '\\d{1,15},\\d{1,9}',
].join('|');
const OTHER_TOKEN = [
  `(?<email>[${LETTER}\\d][${LETTER}\\d._%+'-]{0,63}@(?:[${LETTER}\\d-]{1,63}\\.){1,8}[${LETTER}]{2,24})`,
  '(?:[\\da-f]{2}:){5}[\\da-f]{2}(?![\\w:])',
  `(?<date>${DATE})(?![${LETTER}\\d]|[_.]\\d|-(?!${DATE})\\d)`,
  `(?<myriads>${IN_MYRIADS})`,
  // Taken by itself, so that the amount starts a token.
  `(?=[a-z]{2,3}\\d{1,3}[.,]\\d{3})(?:${CURRENCY})`,
  // Not within a row of comma-separated values.
  `(?<![\\d\\w],)(?:(?<grouped>${GROUPED})|(?<spaced>${SPACED})|(?<continental>${CONTINENTAL}))(?![.,]?\\d|,\\w)`,
  `(?<![${LETTER}\\d.])\\.\\d+|\\d+(?:\\.\\d+)?e\\+\\d+|${WORD}(?:(?:[-.]|_+)${WORD})*`,
].join('|');
const TOKEN = new RegExp(`(?<url>${LINK})|${OTHER_TOKEN}`, 'giu');
/** A link inside a link is taken apart like the rest, so the search goes only one level down. */
const TOKEN_IN_LINK = new RegExp(OTHER_TOKEN, 'giu');

const NUMBER = '(?:(?:0|[1-9]\\d*)(?:\\.\\d+)?|\\.\\d+)';
const FIGURE = new RegExp(`^${NUMBER}(?:[eE][-+]?\\d{1,3})?$`);
const SERIES = /^\d+(?:\.\d+)?(?:[-x]\d+(?:\.\d+)?)+$/;
const WITH_UNIT = new RegExp(`^([A-Z][a-z]{1,3}\\.|[a-zA-Z]{0,15}n[or]\\.|${CURRENCY}|x)?(${NUMBER})(\\D*)$`);
const EUROS_IN_THOUSANDS = /(?<=€\s?)[1-9]\d{0,2}\.\d{3}|[1-9]\d{0,2}\.\d{3}(?=\s?(?:€|eur))/iy;
/** What may keep the pieces of one identifier apart. An IBAN may have a bank's four letters among them. */
const GAP = /^(?:\)?[- \u00a0\u202f]?\(?|\/| [A-Z]{4} )$/;
/** With fewer digits, "10-20" would be a source for 1020. */
const SHORTEST_JOINED_NUMBER = 5;
const LONGEST_WHOLE = 64;
/** A token is read in one go, so a longer one is not searched for the values inside it. */
const LONGEST_WITH_PARTS = 4000;

/** One at a time, so that the caller can pause. */
export function findValues(original: string, tokens: RegExp = TOKEN): Generator<Value> {
  const text = withPlainCharacters(original);
  return withWholes(readTokens(text, original, tokens), text);
}

function* readTokens(text: string, original: string, tokens: RegExp): Generator<Value> {
  for (const match of /[\d@]/.test(text) || MAY_HOLD_LINK.test(text) ? text.matchAll(tokens) : []) {
    const value = readToken(match, text, original);
    if (!value) continue;
    value.text = original.slice(value.at, value.at + value.text.length);
    yield value;
  }
}

function readToken(
  { 0: token, index: at, groups = {} }: RegExpExecArray,
  text: string,
  original: string,
): Value | undefined {
  if (groups.url) return readUrl(original.slice(at, at + token.length).replace(/[.,;:!?)\]}'*’”»]{1,9}$/, ''), at);
  if (groups.email) {
    const local = token.slice(0, token.indexOf('@'));
    const parts = /\d/.test(local) ? [identifier(local, at)] : [];
    return { form: 'address', text: token, at, keys: [token.toLowerCase()], parts };
  }
  if (!/\d/.test(token)) return undefined;
  if (groups.date) {
    // Its year is a figure too, and so is a day that stands by itself.
    const parts = figuresIn(token, at, new RegExp(`${YEAR}|(?<=^| )\\d\\d?(?= |,|[a-z]|$)`, 'g'));
    return { form: 'date', text: token, at, keys: [`date ${token.toLowerCase()}`], parts };
  }
  if (groups.myriads) return { form: 'figure', text: token, at, keys: [myriadsKey(token)] };
  if (groups.grouped) return figure(token.replace(/[,'’]/g, ''), token, at, text);
  if (groups.spaced) {
    // "2 150.00" may be a quantity and a price.
    const value = figure(token.replace(/\s/g, '').replace(',', '.'), token, at, text);
    return { ...value, form: 'series', parts: figuresIn(token.replace(',', '.'), at, /\S+/g) };
  }
  if (groups.continental) {
    const value = figure(token.replaceAll('.', '').replace(',', '.'), token, at, text);
    // "15,20" may be two figures.
    return /^\d+,\d+$/.test(token) ? { ...value, form: 'series', parts: figuresIn(token, at, /\d+/g) } : value;
  }
  if (FIGURE.test(token)) {
    const value = figure(token, token, at, text);
    EUROS_IN_THOUSANDS.lastIndex = at;
    const isGrouped = EUROS_IN_THOUSANDS.exec(text)?.[0] === token;
    return isGrouped ? { ...value, parts: [figure(token.replace('.', ''), token, at, text)] } : value;
  }
  const value = identifier(token, at);
  if (token.length > LONGEST_WITH_PARTS) return value;
  if (SERIES.test(token)) return { ...value, form: 'series', parts: figuresIn(token, at, /[\d.]+/g) };
  const [, prefix = '', amount, suffix = ''] = WITH_UNIT.exec(token) ?? [];
  if (amount && (isUnit(suffix, amount) || isScaleWord(suffix))) {
    const { keys, isScaled } = figureKeys(amount, token, prefix.length + amount.length);
    return { ...value, form: 'figure', keys: [...keys, ...value.keys], isScaled };
  }
  // Before a file's extension, or a sentence that starts without a space.
  const stem = token.replace(/\.\p{L}{2,20}$/u, '');
  if (stem === token) return value;
  return { ...value, parts: [FIGURE.test(stem) ? figure(stem, stem, at, '') : identifier(stem, at)] };
}

function readUrl(url: string, at: number): Value {
  // Every character keeps its place.
  const rest = url.replace(SCHEME, blank).replace(/%[\da-f]{2}|:\/\//gi, blank);
  const found = url.length > LONGEST_WITH_PARTS ? [] : [...findValues(rest, TOKEN_IN_LINK)];
  const parts = found.map((part) => movedBy(at, part));
  return { form: 'address', text: url, at, keys: linkKeys(url), parts };
}

const blank = (text: string): string => ';'.repeat(text.length);

/** A value that was found in a piece of the text that starts at `offset`. */
function movedBy(offset: number, value: Value): Value {
  return {
    ...value,
    at: value.at + offset,
    parts: value.parts?.map((part) => movedBy(offset, part)),
    wholes: value.wholes?.map((whole) => ({ ...whole, at: whole.at + offset })),
  };
}

function figure(plain: string, token: string, at: number, text: string): Value {
  const { keys, scale, isScaled } = figureKeys(plain, text, at + token.length);
  return { form: 'figure', text: token + scale, at, keys, isScaled };
}

function figuresIn(token: string, at: number, pattern: RegExp): Value[] {
  return [...token.matchAll(pattern)].map(({ 0: part, index }) =>
    FIGURE.test(part) ? figure(part, part, at + index, '') : identifier(part, at + index),
  );
}

export function identifier(text: string, at: number): Value {
  return { form: 'identifier', text, at, keys: [identifierKey(text)] };
}

function identifierKey(written: string): string {
  // A version is the same without its "v".
  const text = written.replace(/^v(?=\d+\.\d+\.\d)/i, '');
  const bare = text.toLowerCase().replace(/[^\p{L}\d]/gu, '');
  const couldBeFigure =
    /^\d+$/.test(bare) && (bare.length < SHORTEST_JOINED_NUMBER || /^\d*\.\d+-|-\d+\.\d+$/.test(text));
  return couldBeFigure ? text.replace(/\D/g, '-') : bare;
}

const endOf = (value: Value): number => value.at + value.text.length;
const mayBePiece = ({ form, text }: Value): boolean =>
  form === 'identifier' || (form !== 'address' && form !== 'date' && !/[.,%]/.test(text));

/** Finds the rows of neighbours that only a space, a slash or a bracket keeps apart, and links each short one. */
function* withWholes(values: Iterable<Value>, text: string): Generator<Value> {
  let row: Value[] = [];
  let rowStart = 0;
  let previousPiece: Value | undefined;
  for (const value of values) {
    const isPiece = mayBePiece(value);
    if (!isPiece || !previousPiece || !GAP.test(text.slice(endOf(previousPiece), value.at))) {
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
  const country = /\+$/.test(before) && /^\d{1,3}[-. ]/.exec(text.slice(at, end))?.[0];
  if (country) wholes.push(identifier(text.slice(at + country.length, end), at + country.length));
  for (const piece of row) piece.wholes = wholes;
  return row;
}
