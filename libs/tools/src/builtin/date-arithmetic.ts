const DATE = '(\\d{4}-\\d\\d-\\d\\d)';
const SHIFT = new RegExp(`^${DATE} *([-+]) *(\\d{1,5}) *(day|week)s?$`, 'i');
const DIFFERENCE = new RegExp(`^${DATE} +- +${DATE}$`);
const DAY_MS = 24 * 60 * 60 * 1000;

/** The day that is some days from another, or the days between two. Undefined for any other expression. */
export function calculateDate(expression: string): string | undefined {
  const [, later, earlier] = DIFFERENCE.exec(expression.trim()) ?? [];
  if (later && earlier) return String((timeOf(later) - timeOf(earlier)) / DAY_MS);
  const [, start, sign, count, unit = ''] = SHIFT.exec(expression.trim()) ?? [];
  if (!start) return undefined;
  const days = Number(`${sign}${count}`) * (/week/i.test(unit) ? 7 : 1);
  return new Date(timeOf(start) + days * DAY_MS).toISOString().slice(0, 10);
}

function timeOf(date: string): number {
  const time = Date.parse(date);
  if (Number.isNaN(time) || !new Date(time).toISOString().startsWith(date)) throw new Error(`${date} is no date`);
  return time;
}
