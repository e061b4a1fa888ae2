// What English says of days without naming one, and the parser of dates passes over or takes for a single day.
import { DAY_MS, dayAt, dayKeys, type Keys, nthKey, numbersIn, timeKey } from './calendar-keys.js';
import { YEAR } from './dates.js';
import { spelledFigures } from './figures.js';
import type { SourceText } from './source-text.js';
import type { Mention, Spelling } from './value.types.js';
import { findValues } from './values.js';

const STATED_TODAY = /\b(?:today(?:['’]s date)?|(?:current|the) (?:date|time)(?: and time)?)(?: is|:)(.{1,50})/gi;
const CLOCK_TOOL = 'get_current_datetime';
const MOST_STATED_DAYS = 2;

const RELATIVE_PERIOD = /\b(this|the|next|coming|last|previous) (week|month|quarter|year)\b(?! (?:of|after|before))/gi;
const NAMED_PERIOD = new RegExp(`(?:\\bq([1-4]) (?:of )?|\\b(?:in|for|of|since|from|to|until|year|and) )(${YEAR})(?![-/.]?\\d)`, 'gi');
const MONTHS_IN: Record<string, number> = { month: 1, quarter: 3, year: 12 };
const STEPS: Record<string, number> = { next: 1, coming: 1, last: -1, previous: -1 };
const NTH = /^\d\d?(?:st|nd|rd|th)$/i;
const AFTER_NTH = /^(?!\s+\p{L})|^ (?:of|and|or|to|at|in|on|for|from|until|is|if|please|instead|then|but|with)\b/iu;

const SPAN = /\b(\d{1,3}|an?|one|the next|the following|the|[a-z]+)[- ](night|day|week|hour|minute)s?\b( (?:earlier|before|sooner))?( (?:later|after))?/gi;
const MOST_SPANS = 4;
const MOST_STARTS = 10;

/** The days that a prompt, a user or the clock gave as today, which need not be the server's. */
export function statedDays(texts: SourceText[]): number[] {
  const phrases = texts.flatMap(({ text, tool }) =>
    tool === CLOCK_TOOL ? text : [...text.matchAll(STATED_TODAY)].map(([, phrase = '']) => phrase),
  );
  const days = phrases.flatMap((phrase) => {
    const [year, month, day] = numbersIn([...findValues(phrase)][0]?.keys[0] ?? '', 'day') ?? [];
    return year && month && day ? Date.UTC(year, month - 1, day, 12) : [];
  });
  return [...new Set(days)].slice(0, MOST_STATED_DAYS);
}

/** Any day of a week, the first and last days of a longer period, and "the 9th" of any month. */
export function* periodsIn(text: string, today: number): Generator<Spelling> {
  const now = dayAt(today);
  for (const { 0: phrase, 1: which = '', 2: unit = '', index } of text.matchAll(RELATIVE_PERIOD)) {
    // "Friday next week" is one day.
    if (/day(?: of)? $/i.test(text.slice(Math.max(0, index - 8), index)) || /^ (?:on )?\w+day/i.test(text.slice(index + phrase.length))) continue;
    const step = STEPS[which.toLowerCase()] ?? 0;
    const months = MONTHS_IN[unit.toLowerCase()];
    const days = months ? bounds(now.year, (Math.floor((now.month - 1) / months) + step) * months, months) : week(today, step);
    for (const keys of days) yield { text: phrase, ...keys };
  }
  for (const [phrase, quarter, year] of text.matchAll(NAMED_PERIOD)) {
    const days = quarter ? bounds(Number(year), 3 * (Number(quarter) - 1), 3) : bounds(Number(year), 0, 12);
    for (const keys of days) yield { text: phrase, ...keys };
  }
  for (const { text: word, at } of findValues(text)) {
    if (NTH.test(word) && AFTER_NTH.test(text.slice(at + word.length))) yield { text: word, keys: [nthKey(parseInt(word, 10))] };
  }
}

function bounds(year: number, monthsBefore: number, months: number): Keys[] {
  return [Date.UTC(year, monthsBefore, 1), Date.UTC(year, monthsBefore + months, 0)].map((time) => dayKeys(dayAt(time)));
}

/** From Monday. */
function week(today: number, step: number): Keys[] {
  const monday = today + (7 * step - ((new Date(today).getUTCDay() + 6) % 7)) * DAY_MS;
  return Array.from({ length: 7 }, (_, index) => dayKeys(dayAt(monday + index * DAY_MS)));
}

/**
 * Where a length of time that the user gave ends, if it starts at a day or time of the conversation: "3 nights" from
 * 15 March. `inWords` has those that were said in words.
 */
export function spansIn(
  messages: SourceText[],
  results: SourceText[],
  inWords: Map<string, Mention>,
): [SourceText, Spelling][] {
  const spans = messages.flatMap((said) => [...said.text.matchAll(SPAN)].flatMap((match) => ({ said, match, count: countOf(match) })));
  const counted = spans.filter(({ count }) => count).slice(0, MOST_SPANS);
  if (!counted.length) return [];
  const keysIn = (texts: SourceText[]): string[] => texts.flatMap(({ text }) => [...findValues(text)].flatMap(({ keys }) => keys));
  return counted.flatMap(({ said, match: { 0: text, 2: unit = '', 3: earlier, 4: later }, count }) => {
    const spoken = [...inWords].flatMap(([key, mention]) => (mention.text.includes(text) ? [] : key));
    // "A day later" moves something that a tool may have given.
    const starts = [...keysIn(messages), ...(earlier || later || /^the/i.test(text) ? keysIn(results) : []), ...spoken];
    const isOfDay = /hour|minute/i.test(unit);
    const length = (earlier ? -count : count) * (/week/i.test(unit) ? 7 : /hour/i.test(unit) ? 60 : 1);
    const ends = [...new Set(starts)].flatMap((key) => (isOfDay ? timeAfter(key, length) : dayAfter(key, length)));
    return ends.slice(0, MOST_STARTS).map((keys): [SourceText, Spelling] => [said, { text, ...keys }]);
  });
}

function countOf({ 1: word = '', 3: earlier, 4: later }: RegExpExecArray): number {
  if (/^the$/i.test(word)) return Number(Boolean(earlier ?? later));
  if (/^(?:an?|the .+)$/i.test(word)) return 1;
  return Number(word) || Number([...spelledFigures(word)][0]?.keys[0] ?? 0);
}

function timeAfter(key: string, minutes: number): Keys[] {
  const [start] = numbersIn(key, 'time') ?? [];
  return start === undefined ? [] : [{ keys: [timeKey(start + minutes)] }];
}

function dayAfter(key: string, days: number): Keys[] {
  const [day, month, year] = numbersIn(key, 'day')?.reverse() ?? [];
  if (!day || !month) return [];
  // Any year that is no leap year stands in for a missing one.
  const end = dayAt(Date.UTC(year ?? 2001, month - 1, day + days));
  return [dayKeys({ ...end, year: year && end.year })];
}
