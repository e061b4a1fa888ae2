// The keys of days, months and times of day, which are the same for every spelling.
import type { Spelling } from './value.types.js';

export type Keys = Omit<Spelling, 'text'>;

export interface Day {
  year?: number;
  month: number;
  day: number;
}

export const DAY_MS = 24 * 60 * 60 * 1000;
const MINUTES_A_DAY = 24 * 60;

/** A day with no year is a source for that day of any year, and "the 9th" for that day of any month. */
export function dayKeys({ year, month, day }: Day): Keys {
  const inYear = `${month}-${day}`;
  if (year === undefined)
    return { keys: [`day ${inYear}`], implies: [`yearless ${inYear}`, `month ${month}`], accepts: [nthKey(day)] };
  return {
    keys: [`day ${year}-${inYear}`],
    implies: [`day ${inYear}`, `month ${year}-${month}`],
    accepts: [`yearless ${inYear}`, nthKey(day)],
  };
}

export function nthKey(day: number): string {
  return `nth ${day}`;
}

export function monthKeys(year: number | undefined, month: number): Keys {
  if (year === undefined) return { keys: [`month ${month}`] };
  return { keys: [`month ${year}-${month}`], accepts: [`month ${month}`] };
}

/** `minutes` are counted from midnight, and go round. */
export function timeKey(minutes: number): string {
  return `time ${((minutes % MINUTES_A_DAY) + MINUTES_A_DAY) % MINUTES_A_DAY}`;
}

/** For a time that names its zone, and so is the same as others in theirs. */
export function utcKey(minutesInUtc: number): string {
  return `utc ${timeKey(minutesInUtc)}`;
}

/** Of a spelling that can be read in several ways. */
export function anyOf(readings: Keys[]): Keys {
  if (readings.length === 1) return readings[0] as Keys;
  const all = (name: keyof Keys): string[] => readings.flatMap((reading) => reading[name] ?? []);
  return { keys: all('keys'), implies: all('implies'), accepts: all('accepts') };
}

export function dayAt(time: number): Required<Day> {
  const date = new Date(time);
  return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}

/** The numbers in a key of this kind, such as a day's year, month and day. */
export function numbersIn(key: string, kind: 'day' | 'month' | 'time'): number[] | undefined {
  return key.startsWith(`${kind} `)
    ? key
        .slice(kind.length + 1)
        .split(/[-:]/)
        .map(Number)
    : undefined;
}
