// Phrases that name one day, of which the parser of dates would read only a part: "the first Monday of April" as the
// next Monday, or "pasado mañana" as tomorrow.
import { DAY_MS, dayAt, dayKeys } from './calendar-keys.js';
import { LANGUAGES, monthNamed } from './month-names.js';
import type { Spelling } from './value.types.js';

const ORDINALS = ['first', 'second', 'third', 'fourth'];
const WEEKDAYS = ['sun', 'mon', 'tues', 'wednes', 'thurs', 'fri', 'satur'];
const IN_MONTH = new RegExp(
  `\\b(?:(?<nth>${ORDINALS.join('|')}|last) (?<weekday>${WEEKDAYS.join('|')})day (?:of|in) |(?<day>\\d\\d?)(?:st|nd|rd|th) (?:of )?(?=\\w+ month))` +
    '(?:(?<which>this|the|next|last) month|(?<name>\\p{L}+))',
  'giu',
);
/** The word for tomorrow is also that for the morning. */
const MORNING = /(?:guten|heute|am|jeden|la|esta|goede) (?:morgen|mañana)/gi;

let relativeDays: { pattern: RegExp; offsets: Map<string, number> } | undefined;

/** Those in the text, and the text without them. */
export function takeNamedDays(text: string, today: number): { spellings: Spelling[]; rest: string } {
  const spellings: Spelling[] = [];
  const take = (phrase: string, time: number | undefined): string => {
    if (time === undefined) return phrase;
    spellings.push({ text: phrase, ...dayKeys(dayAt(time)) });
    return ';';
  };
  const { pattern, offsets } = (relativeDays ??= readRelativeDays());
  const rest = text
    .replace(MORNING, ';')
    .replace(IN_MONTH, (phrase, ...rest) => take(phrase, dayInMonth(rest.at(-1) as Record<string, string>, today)))
    .replace(pattern, (phrase) => take(phrase, today + (offsets.get(phrase.toLowerCase()) ?? 0) * DAY_MS));
  return { spellings, rest };
}

function dayInMonth(
  { nth = '', weekday = '', day, which = '', name }: Record<string, string | undefined>,
  today: number,
): number | undefined {
  const now = dayAt(today);
  const named = name ? monthNamed(name)?.month : undefined;
  if (name && !named) return undefined;
  const step = { next: 1, last: -1 }[which.toLowerCase()] ?? 0;
  const month = named ? named + (named < now.month ? 12 : 0) : now.month + step;
  if (day) return Date.UTC(now.year, month - 1, Number(day));
  const week = ORDINALS.indexOf(nth.toLowerCase());
  const earliest = week < 0 ? Date.UTC(now.year, month, -6) : Date.UTC(now.year, month - 1, 1 + 7 * week);
  return earliest + ((WEEKDAYS.indexOf(weekday.toLowerCase()) - new Date(earliest).getUTCDay() + 7) % 7) * DAY_MS;
}

/** Each language's words for the two days before today and after it. The parser has the rest of English. */
function readRelativeDays(): NonNullable<typeof relativeDays> {
  const offsets = new Map([
    ['day after tomorrow', 2],
    ['day before yesterday', -2],
  ]);
  for (const language of [...LANGUAGES.slice(1), 'ja', 'ko', 'zh']) {
    const format = new Intl.RelativeTimeFormat(language, { numeric: 'auto' });
    for (const offset of [-2, -1, 1, 2]) offsets.set(format.format(offset, 'day').toLowerCase(), offset);
  }
  const phrases = [...offsets.keys()].sort((a, b) => b.length - a.length);
  const letter = '[\\p{sc=Latin}\\p{sc=Cyrillic}]';
  return { pattern: new RegExp(`(?<!${letter})(?:${phrases.join('|')})(?!${letter})`, 'giu'), offsets };
}
