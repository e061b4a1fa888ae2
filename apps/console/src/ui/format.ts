export function formatDuration(ms: number): string {
  if (ms < 1) return '<1 ms';
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${(seconds / 3600).toFixed(1)} h`;
}

export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;
}

/** To the minute, in the reader's time zone, unless `options` say otherwise. */
export function formatTime(time: string | number, options?: Intl.DateTimeFormatOptions): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short', ...options });
}

const TIME_OF_DAY = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

/** Such as 14:05:09. */
export function formatTimeOfDay(time: string | number): string {
  return TIME_OF_DAY.format(new Date(time));
}

export function formatSize(bytes: number): string {
  if (bytes < 1000) return formatCount(bytes, 'byte');
  return bytes < 999_500 ? `${Math.round(bytes / 1000)} kB` : `${(bytes / 1_000_000).toFixed(1)} MB`;
}

/** Four digits at most, such as 1.25M. */
export function formatAmount(amount: number): string {
  return amount.toLocaleString(undefined, amount < 10_000 ? {} : { notation: 'compact', maximumSignificantDigits: 3 });
}

/** One run often costs less than a cent. Null is an unknown price. */
export function formatCost(dollars: number | null): string {
  if (dollars === null) return '–';
  const digits = dollars > 0 && dollars < 0.1 ? { maximumSignificantDigits: 2 } : {};
  return dollars.toLocaleString(undefined, { style: 'currency', currency: 'USD', ...digits });
}
