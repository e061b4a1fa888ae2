/** Such as `2026-03-01T16:30:00+04:00 (Sunday, Asia/Dubai)`. */
export function describeTime(time: Date, timeZone: string): string {
  const twoDigits = '2-digit';
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', {
      timeZone,
      timeZoneName: 'longOffset',
      hourCycle: 'h23',
      weekday: 'long',
      year: 'numeric',
      ...{ month: twoDigits, day: twoDigits, hour: twoDigits, minute: twoDigits, second: twoDigits },
    });
  } catch {
    throw new Error('that time zone is unknown; use an IANA name such as Asia/Dubai');
  }
  const { year, month, day, hour, minute, second, weekday, timeZoneName } = Object.fromEntries(
    format.formatToParts(time).map(({ type, value }) => [type, value]),
  );
  const offset = timeZoneName?.replace('GMT', '') || '+00:00';
  return `${year}-${month}-${day}T${hour}:${minute}:${second}${offset} (${weekday}, ${timeZone})`;
}
