/** A whole number in a JSON text that has more digits than a double keeps, and would be read as its neighbour. */
export function findRoundedNumber(json: string): string | undefined {
  if (!/\d{16}/.test(json)) return undefined;
  return json
    .match(/"[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?$)|[-+.\de]+/gis)
    ?.find(
      (token) => /^-?\d{16,}$/.test(token) && Number(token).toLocaleString('en', { useGrouping: false }) !== token,
    );
}
