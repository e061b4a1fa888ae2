// Dates as they are written with a number in them. These are read in every text, so they are found without a parser
// of language, which is many times slower. That reads the rest, in `date-words.ts`.
import { anyOf, type Day, dayAt, dayKeys, type Keys, monthKeys } from './calendar-keys.js';
import { type MonthName, monthNamed } from './month-names.js';
import { timesAt, VALUE_END } from './times.js';
import type { Value } from './value.types.js';

/** A doubtful one may as well be what its tokens are by themselves, as "3/15" may be a fraction. */
export type Moment = Value & { isDoubtful?: boolean };

export const YEAR = '(?:1[89]|2[01])\\d\\d';
const MONTH = '(?:1[0-2]|0?[1-9])';
const DAY = '(?:[12]\\d|3[01]|0?[1-9])';
const ORDINAL = '(?:st|nd|rd|th|er|º|°)';
const NTH = `${DAY}(?![.,:]?\\d)${ORDINAL}?`;
const WORD = '[\\p{L}\\p{M}]{3,14}';
const UNTIL =
  '(?: ?[-–&/] ?|,? (?:and|or|to|through|until|till|bis|und|oder|au|et|ou|al|a|y|o|e|tot|t/m|en|do|по|и) (?:the |zum |el )?)';
const THEN_YEAR = `(?:(?:\\.?(?:, ?|[-/ ])(?:of |del? )?(?=${YEAR})|(?<=\\d[-/]?\\p{L}{3})[-/]?)(?<year>${YEAR}|\\d\\d)(?![.,:]?\\d))?`;

const sticky = (pattern: string): RegExp => new RegExp(pattern, 'iuy');
const MAY_BEGIN_MOMENT = /\d{1,4}(?:[-/.:]\d|[,.]? ?[-–&\p{L}°]|, \d)|\d{8}|(?<=\p{L}[.,]? )\d/uy;

/** Each names its numbers. `first` and `second` are a day and a month, in either order. */
const IN_DIGITS = [
  `(?<year>${YEAR}) ?[-/.] ?(?<month>${MONTH})[-/.] ?(?<day>${DAY})(?:(?=t\\d)|${VALUE_END})`,
  `(?<first>${DAY})(?<sign>[-/]|\\. ?)(?<second>${DAY})\\k<sign>(?<year>${YEAR})${VALUE_END}`,
  `(?<first>${DAY})/(?<second>${DAY})/(?<year>\\d\\d)${VALUE_END}`,
  `(?<year>${YEAR})-(?<month>0[1-9]|1[0-2])${VALUE_END}`,
  `(?<month>0[1-9]|1[0-2])/(?<year>${YEAR})${VALUE_END}`,
  `(?:(?<year>${YEAR})[年년] ?)?(?<month>${MONTH})[月월] ?(?<day>${DAY})[日号일]`,
  `(?<year>${YEAR})[年년] ?(?<month>${MONTH})[月월]`,
  `(?<year>${YEAR})(?<month>0[1-9]|1[0-2])(?<day>0[1-9]|[12]\\d|3[01])(?=t\\d{4})`,
].map(sticky);
const DOUBTFUL_IN_DIGITS = [
  `(?<year>${YEAR})(?<month>0[1-9]|1[0-2])(?<day>0[1-9]|[12]\\d|3[01])${VALUE_END}`,
  `(?<first>[0-3]\\d)(?<sign>[-.])(?<second>[0-3]\\d)\\k<sign>(?<year>\\d\\d)${VALUE_END}`,
  `(?<!/)(?<first>${DAY})/(?<second>${DAY})(?!/)${VALUE_END}`,
  `(?<=\\b(?:am|vom|bis|ab|den|zum|der) )(?<day>${DAY})\\.(?<month>${MONTH})${VALUE_END}`,
].map(sticky);
const [DAYS_THEN_MONTH, MONTH_THEN_DAYS] = [
  `(?<from>${DAY})\\.?(?<until> ?[-–] ?| bis )(?<to>${DAY})[./](?<month>${MONTH})(?:[./](?<year>${YEAR})|(?<=\\.\\D[^]{3,12})\\.)${VALUE_END}`,
  `(?:(?<year>${YEAR})[年년] ?)?(?<month>${MONTH})[月월] ?(?<from>${DAY})[日号일](?<until> ?[-–~～〜至到] ?|から)(?<to>${DAY})[日号일]`,
].map(sticky) as [RegExp, RegExp];
/** No day is claimed by these, so they need no source. */
const PERIOD = sticky(`${YEAR}(?:-(?:q[1-4]|w[0-5]\\d)${VALUE_END}|[年년])`);
/** Seconds or milliseconds since 1970, under a name that says so. */
const TIMESTAMP =
  /(?<=(?:_at|At|[tT]ime|[dD]ate|stamp|created|updated|expires|start|end|due)"?: ?"?)[12]\d{9}(?=(?:\d{3})?\b)/y;

const DAY_FIRST = sticky(
  `(?<days>(?<!\\p{Sc} ?)(?:${NTH}\\.?, ){0,5}${NTH}\\.?${UNTIL})?(?<last>${NTH}\\.?)(?<link> of | de |[-/ ]?)(?<name>${WORD})${THEN_YEAR}(?![\\p{sc=Latin}\\d])`,
);
const NO_TIME = '(?! ?(?:[ap]\\.?m\\b|h\\b|uhr))';
const MONTH_BEFORE = sticky(`(?<=(?<![\\p{L}\\d])(?<name>${WORD})(?<link>[.,]? (?:the |of |del? )?))`);
const DAYS_AFTER_MONTH = sticky(`${NTH}(?:(?:, ${NTH}){0,5}${UNTIL}${NTH}${NO_TIME})?(?![\\p{L}\\d%])${THEN_YEAR}`);
const YEAR_ALONE = sticky(`${YEAR}${VALUE_END}`);
const ANOTHER_DAY = sticky(`\\.? ${NTH}${NO_TIME}(?![\\p{L}\\d])(?: (?<name>${WORD}))?`);
const WORD_AFTER = sticky(` (?:of )?(?<name>${WORD})`);

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** The dates and times that the number at `at` begins or belongs to, in order. */
export function momentsAt(text: string, at: number): Moment[] | undefined {
  if (!matchAt(MAY_BEGIN_MOMENT, text, at)) return undefined;
  return (
    rangeInDigits(text, at) ??
    inDigits(IN_DIGITS, text, at) ??
    timesAt(text, at) ??
    dayFirst(text, at) ??
    monthFirst(text, at) ??
    period(text, at) ??
    (inDigits(DOUBTFUL_IN_DIGITS, text, at) ?? timestamp(text, at))?.map((value) => ({ ...value, isDoubtful: true }))
  );
}

function inDigits(patterns: RegExp[], text: string, at: number): Moment[] | undefined {
  for (const pattern of patterns) {
    const match = matchAt(pattern, text, at);
    const keys = match?.groups && keysOf(match.groups);
    if (!keys) continue;
    const value = date(match[0], at, keys);
    const end = at + value.text.length;
    return /t/i.test(text.charAt(end)) ? [value, ...(timesAt(text, end + 1) ?? [])] : [value];
  }
  return undefined;
}

function keysOf({
  year: written,
  month,
  day,
  first,
  second,
  sign,
}: Record<string, string | undefined>): Keys | undefined {
  const years = yearsOf(written);
  if (month && !day) return monthKeys(years[0], Number(month));
  if (month) return dayKeys({ year: years[0], month: Number(month), day: Number(day) });
  const orders = [
    [second, first],
    [first, second],
  ];
  const days = orders
    .flatMap(([month, day]) => years.map((year): Day => ({ year, month: Number(month), day: Number(day) })))
    .filter(({ month, day }) => month >= 1 && month <= 12 && day >= 1 && day <= 31);
  // Whoever writes a date with points puts the day first.
  const meant = sign?.startsWith('.') ? days.slice(0, years.length) : days;
  return meant.length ? anyOf(meant.map(dayKeys)) : undefined;
}

function yearsOf(written: string | undefined): (number | undefined)[] {
  if (!written) return [undefined];
  return written.length > 2 ? [Number(written)] : [2000 + Number(written), 1900 + Number(written)];
}

/** Two days that share a month: "15.–19.03.2027" and "3月15日～19日". */
function rangeInDigits(text: string, at: number): Moment[] | undefined {
  const match = matchAt(DAYS_THEN_MONTH, text, at) ?? matchAt(MONTH_THEN_DAYS, text, at);
  if (!match?.groups) return undefined;
  const { 0: phrase, groups } = match;
  const { from = '', to = '', until = '' } = groups;
  const keys = (day: string): Keys =>
    dayKeys({ year: yearsOf(groups.year)[0], month: Number(groups.month), day: Number(day) });
  const second = phrase.indexOf(until) + until.length;
  const firstText = phrase.slice(0, phrase.indexOf(until));
  return [date(firstText, at, keys(from)), date(phrase.slice(second), at + second, keys(to))].map((day) => ({
    ...day,
    phrase,
  }));
}

function dayFirst(text: string, at: number): Moment[] | undefined {
  const match = matchAt(DAY_FIRST, text, at);
  const { last = '', link = '', name = '', year } = match?.groups ?? {};
  const named = match && monthNamed(name);
  if (!named || (named.isShort && !named.isEnglish && !year && !last.endsWith('.'))) return undefined;
  const end = at + match[0].length;
  const isMarked = Boolean(year) || /\D/.test(last) || link.length > 1;
  // "20 may apply", and "Room 5 March 15".
  const following = named.isEnglish && matchAt(ANOTHER_DAY, text, end);
  const isDoubtful =
    !isMarked && (name === 'may' || !link || Boolean(following && !monthNamed(following.groups?.name ?? '')));
  return daysIn(text, at, at, end, named, year).map((value) => ({ ...value, isDoubtful }));
}

function monthFirst(text: string, at: number): Moment[] | undefined {
  const { name = '', link = '' } = matchAt(MONTH_BEFORE, text, at)?.groups ?? {};
  const named = name ? monthNamed(name) : undefined;
  if (!named || (named.isShort && !named.isEnglish) || (link.startsWith('.') && !named.isShort)) return undefined;
  const start = at - link.length - name.length;
  const year = matchAt(YEAR_ALONE, text, at)?.[0];
  if (year) return [date(text.slice(start, at + year.length), start, monthKeys(Number(year), named.month))];
  const match = named.isEnglish && /^\.? (?:the )?$/.test(link) && matchAt(DAYS_AFTER_MONTH, text, at);
  if (!match) return undefined;

  const days = daysIn(text, start, at, at + match[0].length, named, match.groups?.year);
  const next = matchAt(WORD_AFTER, text, at + match[0].length)?.groups?.name ?? '';
  // "March 15 to 19 April", and "May 19 and 20 bags".
  if (days.length > 1 && monthNamed(next)) return days.slice(0, 1);
  const mayCount = Boolean(next) && /\d$/.test(match[0]) && !match.groups?.year;
  const followsDay = /\d\.? $/.test(text.slice(Math.max(0, start - 3), start)) && /^\d+$/.test(match[0]);
  return days.map((value, index) => ({ ...value, isDoubtful: index ? mayCount : followsDay }));
}

/** A value for each day in a phrase. The first and the last take in the words around them. */
function daysIn(
  text: string,
  start: number,
  daysStart: number,
  end: number,
  { month }: MonthName,
  year?: string,
): Value[] {
  const numbers = [...text.slice(daysStart, end - (year?.length ?? 0)).matchAll(/\d+(?:st|nd|rd|th)?/gi)];
  return numbers.map(({ 0: day, index }, place) => {
    const from = place ? daysStart + index : start;
    const to = place === numbers.length - 1 ? end : daysStart + index + day.length;
    const keys = anyOf(yearsOf(year).map((meant) => dayKeys({ year: meant, month, day: parseInt(day, 10) })));
    return { ...date(text.slice(from, to), from, keys), phrase: text.slice(start, end) };
  });
}

function period(text: string, at: number): Moment[] | undefined {
  const written = matchAt(PERIOD, text, at)?.[0];
  return written ? [date(written, at, { keys: [`period ${written.toLowerCase()}`] })] : undefined;
}

function timestamp(text: string, at: number): Moment[] | undefined {
  const seconds = matchAt(TIMESTAMP, text, at)?.[0];
  return seconds ? [date(seconds, at, dayKeys(dayAt(Number(seconds) * 1000)))] : undefined;
}

function date(text: string, at: number, keys: Keys): Value {
  return { form: 'date', text, at, ...keys };
}
