/** As the address's `zone`, it makes its days those that Usage counts. Otherwise they are the reader's own. */
export const UTC = 'UTC';

/** Midnight, as the API takes it. What is no day goes as it is, for the server to refuse. */
export function startOfDay(day: string | undefined, isUtc: boolean, daysLater = 0): string | undefined {
  // A year that is being typed passes through 0002, 0020 and 0202.
  if (!day || day.startsWith('0')) return undefined;
  const time = new Date(`${day}T00:00${isUtc ? 'Z' : ''}`);
  if (isUtc) time.setUTCDate(time.getUTCDate() + daysLater);
  else time.setDate(time.getDate() + daysLater);
  return Number.isNaN(time.getTime()) ? day : time.toISOString();
}
