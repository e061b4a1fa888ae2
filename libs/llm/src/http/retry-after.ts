import { fieldsOf, itemsOf, stringOf } from '../loose-json.js';

const UNIT_MS: Record<string, number> = { ms: 1, milli: 1, s: 1000, m: 60_000, h: 3_600_000 };
const AMOUNT = /(\d{1,9}(?:\.\d{1,12})?) ?(ms|milli|[smh])[a-z]*/gi;
const STATED_WAIT = new RegExp(`(?:try again|retry) (?:in|after) ((?:${AMOUNT.source} ?){1,3})`, 'i');

/** How long a provider asks us to wait: in a header, in Google's `RetryInfo`, or in the words of its message. */
export function retryAfterMs(headers: Headers | undefined, details: unknown, said: string): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const readings = [
    Number(headers?.get('retry-after-ms') || NaN),
    Number(after || NaN) * 1000,
    Date.parse(after) - Date.now(),
    ...itemsOf(details).map((detail) => durationMs(stringOf(fieldsOf(detail).retryDelay))),
    durationMs(STATED_WAIT.exec(said)?.[1] ?? ''),
  ];
  return readings.find((ms) => ms >= 0);
}

/** Reads "34s", "1m26.4s", "250ms" and "20 seconds". NaN for anything else. */
function durationMs(text: string): number {
  const parts = [...text.matchAll(AMOUNT)].map(
    ([, amount, unit = '']) => Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? NaN),
  );
  return parts.length ? parts.reduce((sum, ms) => sum + ms) : NaN;
}
