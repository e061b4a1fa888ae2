// Made once, since that costs far more than using it.
let plainDigits: Intl.NumberFormat | undefined;

/** A whole number in a JSON text that has more digits than a double keeps, and would be read as its neighbour. */
export function findRoundedNumber(json: string): string | undefined {
  if (!/\d{16}/.test(json)) return undefined;
  const digits = (plainDigits ??= new Intl.NumberFormat('en', { useGrouping: false }));
  return json
    .match(/"[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?$)|[-+.\de]+/gis)
    ?.find((token) => /^-?\d{16,}$/.test(token) && digits.format(Number(token)) !== token);
}
