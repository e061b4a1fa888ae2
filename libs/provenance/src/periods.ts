// What English says of days and times, and the parser of dates passes over or takes for a single day.
import { DAY_MS, dayAt, dayKeys, type Keys, nthKey, numbersIn, timeKey } from './calendar-keys.js';
import { YEAR } from './dates.js';
import { wholeNumberIn } from './figures.js';
import type { SourceText } from './source-text.js';
import type { Spelling } from './value.types.js';
import { findValues } from './values.js';

const STATED_TODAY = /\b(?:today(?:['’]s date)?|(?:current|the) (?:date|time)(?: and time)?)(?: is|:)(.{1,50})/gi;
const CLOCK_TOOL = 'get_current_datetime';
const MOST_STATED_DAYS = 2;

const RELATIVE_PERIOD = /\b(this|the|next|coming|last|previous) (week|month|quarter|year)\b(?! (?:of|after|before))/gi;
const NAMED_PERIOD = new RegExp(
  `(?:\\bq([1-4]) (?:of )?|\\b(?:in|for|of|since|from|to|until|year|and) )(${YEAR})(?![-/.]?\\d)`,
  'gi',
);
const MONTHS_IN: Record<string, number> = { month: 1, quarter: 3, year: 12 };
const STEPS: Record<string, number> = { next: 1, coming: 1, last: -1, previous: -1 };
const NTH = /^\d\d?(?:st|nd|rd|th)$/i;
const AFTER_NTH = /^(?!\s+\p{L})|^ (?:of|and|or|to|at|in|on|for|from|until|is|if|please|instead|then|but|with)\b/iu;

const PART_OF_HOUR = /\b(half|quarter) (past|after|to) (\w+)/gi;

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

/** Any day of a week, the first and last days of a longer period, "half past four", and "the 9th" of any month. */
export function* periodsIn(text: string, today: number): Generator<Spelling> {
  const now = dayAt(today);
  for (const { 0: phrase, 1: which = '', 2: unit = '', index } of text.matchAll(RELATIVE_PERIOD)) {
    // "Friday next week" is one day.
    if (
      /day(?: of)? $/i.test(text.slice(Math.max(0, index - 8), index)) ||
      /^ (?:on )?\w+day/i.test(text.slice(index + phrase.length))
    )
      continue;
    const step = STEPS[which.toLowerCase()] ?? 0;
    const months = MONTHS_IN[unit.toLowerCase()];
    const days = months
      ? bounds(now.year, (Math.floor((now.month - 1) / months) + step) * months, months)
      : week(today, step);
    for (const keys of days) yield { text: phrase, ...keys };
  }
  for (const [phrase, quarter, year] of text.matchAll(NAMED_PERIOD)) {
    const days = quarter ? bounds(Number(year), 3 * (Number(quarter) - 1), 3) : bounds(Number(year), 0, 12);
    for (const keys of days) yield { text: phrase, ...keys };
  }
  for (const [phrase, part, side, word = ''] of text.matchAll(PART_OF_HOUR)) {
    const minutes = wholeNumberIn(word) * 60 + (/half/i.test(part ?? '') ? 30 : 15) * (/to/i.test(side ?? '') ? -1 : 1);
    if (wholeNumberIn(word)) yield { text: phrase, keys: [timeKey(minutes), timeKey(minutes + 12 * 60)] };
  }
  for (const { text: word, at } of findValues(text)) {
    if (NTH.test(word) && AFTER_NTH.test(text.slice(at + word.length)))
      yield { text: word, keys: [nthKey(parseInt(word, 10))] };
  }
}

function bounds(year: number, monthsBefore: number, months: number): Keys[] {
  return [Date.UTC(year, monthsBefore, 1), Date.UTC(year, monthsBefore + months, 0)].map((time) =>
    dayKeys(dayAt(time)),
  );
}

/** From Monday. */
function week(today: number, step: number): Keys[] {
  const monday = today + (7 * step - ((new Date(today).getUTCDay() + 6) % 7)) * DAY_MS;
  return Array.from({ length: 7 }, (_, index) => dayKeys(dayAt(monday + index * DAY_MS)));
}
