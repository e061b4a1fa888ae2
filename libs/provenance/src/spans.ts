// A length of time that the user gave leads from one day or time to another: "3 nights" from 15 March.
import { dayAt, numbersIn, timeKey } from './calendar-keys.js';
import { wholeNumberIn } from './figures.js';
import type { SourceText } from './source-text.js';
import type { Find, Mention } from './value.types.js';

export interface Span {
  mention: Mention;
  days: number;
  minutes: number;
  /** "A day later" moves something that a tool may have given. A mere length starts at the user's own date. */
  isMove: boolean;
}

const SPAN =
  /\b(?<count>(?:the )?(?:next|following)(?= day)|\w+)[- ](?<unit>night|day|week|hour|minute)s?\b(?: (?<back>earlier|before|sooner)| (?<on>later|after))?(?! (?:after )?tomorrow| (?:before )?yesterday)/gi;
const MOST_SPANS = 4;
const DAY_KEY = /^(day |yearless )(?:(\d+)-)?(\d+)-(\d+)$/;
/** Any that is no leap year stands in for a missing one. */
const SOME_YEAR = 2001;

/** `messages` are newest first, and the latest spans count. */
export function spansIn(messages: SourceText[]): Span[] {
  const spans = messages.flatMap(({ text, source }) =>
    [...text.matchAll(SPAN)].flatMap(({ 0: phrase, groups: { count = '', unit = '', back, on } = {} }) => {
      const isMove = Boolean(back ?? on) || (/next|following/i.test(count) && /day/i.test(unit));
      const isOne = /^an?$/i.test(count) || (isMove && /^the|next|following/i.test(count));
      const length = (isOne ? 1 : wholeNumberIn(count)) * (back ? -1 : 1);
      const days = length * ({ night: 1, day: 1, week: 7 }[unit.toLowerCase()] ?? 0);
      const minutes = length * ({ hour: 60, minute: 1 }[unit.toLowerCase()] ?? 0);
      return length ? { mention: { source, text: phrase }, days, minutes, isMove } : [];
    }),
  );
  return spans.slice(0, MOST_SPANS);
}

/** The span that ends at this key's day or time, and starts at one that has a source. */
export function findSpanTo(key: string, spans: Span[], find: Find): Mention | undefined {
  return spans.find((span) => {
    const startKey = startOf(key, span);
    const start = startKey && find(startKey);
    return start && (span.isMove ? start.source.kind !== 'schema' : start.source.kind === 'user');
  })?.mention;
}

function startOf(key: string, { days, minutes }: Span): string | undefined {
  const [time] = numbersIn(key, 'time') ?? [];
  if (time !== undefined) return minutes ? timeKey(time - minutes) : undefined;
  const [, kind, year, month, day] = DAY_KEY.exec(key) ?? [];
  if (!kind || !days) return undefined;
  const start = dayAt(Date.UTC(Number(year ?? SOME_YEAR), Number(month) - 1, Number(day) - days));
  return `${kind}${year ? `${start.year}-` : ''}${start.month}-${start.day}`;
}
