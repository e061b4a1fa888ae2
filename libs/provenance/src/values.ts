// Finds the identifiers and figures of a text. Two values match if they share a key. No pattern here goes back
// further than a bounded distance, so the cost grows in line with the text.
import { FIGURE, figure, figuresIn, NUMBER, plainFigure, spacedFigure } from './amounts.js';
import { type Moment, momentsAt, YEAR } from './dates.js';
import { IN_MYRIADS, isScaleWord, myriadsKey } from './figures.js';
import { identifier } from './identifiers.js';
import { withWholes } from './in-pieces.js';
import { LINK, linkKeys, MAY_HOLD_LINK, SCHEME } from './links.js';
import { withPlainCharacters } from './plain-characters.js';
import { CURRENCY, currencyBeside, isUnit } from './units.js';
import type { Value } from './value.types.js';

// Scripts that are written without spaces are left out, so that they end a token.
const LETTER = '\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}';
const WORD = `[${LETTER}\\d]+`;
const HEX = '[\\da-f]{1,4}';
const LEAD = '[1-9]\\d{0,2}';
const GROUPED = `${LEAD}(?:(?:,\\d{2,3}){0,9},\\d{3}|(?:['’]\\d{3}){1,9})(?:\\.\\d+)?`;
const IN_THREES = `${LEAD}(?:[ \\u00a0\\u202f\\u2009]\\d{3}){1,9}`;
const SPACED = [
  `${IN_THREES}(?:[.,]\\d{1,2}|(?=\\s?(?:\\p{Sc}(?!\\d)|(?:${CURRENCY}|kr|zł)\\b)))`,
  // Not among the pieces of a telephone number or an account's.
  `(?<![\\d)][- ]|[+(])${IN_THREES}(?![-/ ]\\d|[${LETTER}_])`,
].join('|');
const CONTINENTAL = [
  `${LEAD}(?:\\.\\d{3}){1,9},\\d{1,9}`,
  // With check digits after it, "123.456.789-09" is a tax number.
  `${LEAD}(?:\\.\\d{3}){2,9}(?![-/]\\d{1,4}(?![.,]?\\d))`,
  '\\d{1,15},\\d{1,9}',
].join('|');
const OTHER_TOKEN = [
  `(?<email>[${LETTER}\\d][${LETTER}\\d._%+'-]{0,63}@(?:[${LETTER}\\d-]{1,63}\\.){1,8}[${LETTER}]{2,24})`,
  `(?<ipv6>(?:${HEX}:){7}${HEX}|(?:${HEX}:){1,6}(?::${HEX}){1,6})(?![\\w:])`,
  '(?:[\\da-f]{2}:){5}[\\da-f]{2}(?![\\w:])',
  `(?<myriads>${IN_MYRIADS})`,
  // Taken by itself, so that the amount starts a token.
  `(?=[a-z]{2,3}\\d{1,3}[.,]\\d{3})(?:${CURRENCY}|Rp|kr)`,
  // Not within a row of comma-separated values.
  `(?<![\\d\\w],)(?:(?<grouped>${GROUPED})|(?<spaced>${SPACED})|(?<continental>${CONTINENTAL}))(?![.,]?\\d|,\\w)`,
  `(?<![${LETTER}\\d.])\\.\\d+|\\d+(?:\\.\\d+)?e\\+\\d+|${WORD}(?:(?:[-.]|_+)${WORD})*`,
].join('|');
const TOKEN = new RegExp(`(?<url>${LINK})|${OTHER_TOKEN}`, 'giu');
/** A link inside a link is taken apart like the rest, so the search goes only one level down. */
const TOKEN_IN_LINK = new RegExp(OTHER_TOKEN, 'giu');

const SIGN_OF_VALUE = new RegExp(`[\\d@]|${MAY_HOLD_LINK.source}`, 'gi');
const SERIES = /^\d+(?:\.\d+)?(?:[-x]\d+(?:\.\d+)?)+$/;
const WITH_UNIT = new RegExp(`^([A-Z][a-z]{1,3}\\.|[a-zA-Z]{0,15}n[or]\\.|${CURRENCY}|x)?(${NUMBER})(\\D*)$`);
/** A date's year is a figure too, and so is a day that stands by itself. */
const FIGURE_IN_DATE = new RegExp(`${YEAR}|(?<=^| )\\d\\d?(?= |,|[a-z]|$)`, 'g');
/** A token is read in one go, so a longer one is not searched for the values inside it. */
const LONGEST_WITH_PARTS = 4000;

/** One at a time, so that the caller can pause. */
export function findValues(original: string, tokens: RegExp = TOKEN): Generator<Value> {
  const text = withPlainCharacters(original);
  return withWholes(readTokens(text, original, tokens), text);
}

function* readTokens(text: string, original: string, tokens: RegExp): Generator<Value> {
  const asWritten = (value: Value): Value => Object.assign(value, { text: original.slice(value.at, endOf(value)) });
  let doubtful: Moment[] = [];
  let signAt = -1;
  for (let position = 0; ;) {
    if (position > signAt) {
      // Most words hold no value, and are passed over.
      SIGN_OF_VALUE.lastIndex = position;
      signAt = SIGN_OF_VALUE.exec(text)?.index ?? -1;
      if (signAt < 0) return;
      position = startOfWord(text, signAt, position);
    }
    // Other texts are searched with the same pattern while this one is paused.
    tokens.lastIndex = position;
    const match = tokens.exec(text);
    if (!match) return;
    position = tokens.lastIndex;
    const { 0: token, index, groups } = match;
    const moments =
      /^\d/.test(token) && !(groups?.url ?? groups?.email ?? groups?.ipv6) ? momentsAt(text, index) : undefined;
    if (moments) doubtful = [...doubtful.slice(-1), ...moments.filter(({ isDoubtful }) => isDoubtful)];
    if (moments?.[0] && !moments[0].isDoubtful) {
      for (const moment of moments.filter(({ isDoubtful }) => !isDoubtful)) {
        if (moment.form === 'date') moment.parts = figuresIn(moment.text, moment.at, FIGURE_IN_DATE);
        position = endOf(moment);
        yield asWritten(moment);
      }
      continue;
    }
    const value = readToken(match, text, original);
    if (!value) continue;
    const readings = doubtful.filter((moment) => moment.at < position && index < endOf(moment));
    if (readings.length) value.otherwise = [...(value.otherwise ?? []), ...readings.map(asWritten)];
    yield asWritten(value);
  }
}

function startOfWord(text: string, at: number, earliest: number): number {
  let start = at;
  while (start > earliest && !' \n"'.includes(text.charAt(start - 1))) start -= 1;
  return start;
}

const endOf = ({ at, text }: Value): number => at + text.length;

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
  if (groups.ipv6) return { form: 'address', text: token, at, keys: [token.toLowerCase()] };
  if (groups.myriads) return { form: 'figure', text: token, at, keys: [myriadsKey(token)] };
  if (groups.grouped) return figure(token.replace(/[,'’]/g, ''), token, at, text);
  if (groups.spaced) return spacedFigure(token, at, text);
  if (groups.continental) {
    const value = figure(token.replaceAll('.', '').replace(',', '.'), token, at, text);
    // "15,20" may be two figures.
    const mayBeTwo = /^\d+,\d+$/.test(token) && !currencyBeside(text, at, at + value.text.length);
    return mayBeTwo ? { ...value, form: 'series', parts: figuresIn(token, at, /\d+/g) } : value;
  }
  if (FIGURE.test(token)) return plainFigure(token, at, text);
  const value = identifier(token, at);
  if (token.length > LONGEST_WITH_PARTS) return value;
  if (SERIES.test(token)) return { ...value, form: 'series', parts: figuresIn(token, at, /[\d.]+/g) };
  const [, prefix = '', amount, suffix = ''] = WITH_UNIT.exec(token) ?? [];
  if (amount && (isUnit(suffix, amount) || isScaleWord(suffix))) {
    const { keys, ...read } = plainFigure(amount, prefix.length, token);
    const otherwise = read.otherwise?.map((other) => ({ ...other, text: token, at }));
    return { ...read, text: token, at, keys: [...keys, ...value.keys], otherwise };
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
    otherwise: value.otherwise?.map((other) => movedBy(offset, other)),
    wholes: value.wholes?.map((whole) => ({ ...whole, at: whole.at + offset })),
  };
}
