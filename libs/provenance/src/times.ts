import { timeKey, utcKey } from './calendar-keys.js';
import type { Value } from './value.types.js';

/** With more after it, it would be the start of an identifier. A range may go on to another date or time. */
export const VALUE_END = '(?![\\p{sc=Latin}\\d]|[_.]\\d|-(?=\\d)(?!\\d\\d?(?:[:./h]\\d| ?[ap]\\.?m)|\\d{4}[-/.]\\d))';

const HOUR = '(?<hour>2[0-4]|[01]?\\d)';
const MINUTE = '(?<minute>[0-5]\\d)';
const SECOND = '(?<second>[0-5]\\d)';
const HALF = ' ?(?<half>[ap])(?:m|\\.m\\.?)';
// After whole minutes, "-17:00" is the end of a range.
const ZONE = '(?<zone>z|(?:\\+|(?<=t[\\d:.]+|:\\d\\d:[\\d.]+)-)\\d\\d:?\\d\\d| [-+][01]\\d[03]0)';
const NOON = 12 * 60;

const TIMES = [
  // "app.ts:14:30" is a line and a column.
  `(?<!\\.[a-z]{1,4}:)${HOUR}:${MINUTE}(?::${SECOND}(?:\\.\\d{1,9})?)?(?:${HALF}|${ZONE}|h| in the (?<part>morning|afternoon|evening))?${VALUE_END}`,
  // "5 am Montag" is German.
  `(?<hour>1[0-2]|0?[1-9])(?:\\.${MINUTE})?(?:${HALF}(?<! am(?= \\p{L}+tag| \\d))${VALUE_END}|(?=[-–]\\d\\d?(?::\\d\\d)? ?[ap]\\.?m\\b))`,
  `${HOUR}h${MINUTE}${VALUE_END}`,
  `(?<=(?:^|\\s)(?:à|às|kl\\.|klo|ore|um|om) )${HOUR}(?:h|\\.${MINUTE})${VALUE_END}(?! uhr| uur)`,
  `${HOUR}(?:\\.${MINUTE})? (?:uhr|uur|o['’]clock)\\b`,
  `${HOUR}[時时点시](?![間间간])(?: ?(?<minute>[0-5]?\\d)[分분]|(?<halfPast>半| ?반))?`,
  `(?<=\\d{8}t)(?<hour>[0-2]\\d)${MINUTE}${SECOND}?${ZONE}?${VALUE_END}`,
].map((pattern) => new RegExp(pattern, 'iuy'));

/** The time of day that begins at `at`. */
export function timesAt(text: string, at: number): [Value] | undefined {
  for (const pattern of TIMES) {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) return [timeOf(match[0], at, match.groups ?? {})];
  }
  return undefined;
}

function timeOf(text: string, at: number, groups: Record<string, string | undefined>): Value {
  const { hour = '', minute = '0', second = '00', part, halfPast, zone } = groups;
  const half = groups.half ?? (part && (/morning/i.test(part) ? 'a' : 'p'));
  const onClock = Number(hour) * 60 + (halfPast ? 30 : Number(minute));
  const minutes = half && Number(hour) <= 12 ? (onClock % NOON) + (/p/i.test(half) ? NOON : 0) : onClock;
  const key = timeKey(minutes);
  const value: Value = { form: 'time', text, at, keys: [second === '00' ? key : `${key}:${second}`] };
  const inUtc = zone ? [utcKey(minutes - minutesAhead(zone))] : [];
  value.implies = second === '00' ? inUtc : [key, ...inUtc];
  value.accepts = inUtc;
  const mayBeEitherHalf = !half && !zone && !groups.second && Number(hour) <= 12 && !hour.startsWith('0');
  if (mayBeEitherHalf) value.otherwise = [{ form: 'time', text, at, keys: [timeKey(minutes + NOON)] }];
  return value;
}

function minutesAhead(zone: string): number {
  const digits = zone.replace(/\D/g, '');
  return (Number(digits.slice(0, 2)) * 60 + Number(digits.slice(2))) * (zone.includes('-') ? -1 : 1);
}
