export const CURRENCY = [...Intl.supportedValuesOf('currency'), 'Rs'].join('|');
const SIGN = `R\\$|\\p{Sc}|(?<!\\p{L})(?:${CURRENCY}|[kK]r|zł|Kč|Ft|lei|Rp|TL|руб|грн|[dD]ollars?|[eE]ur(?:os?)?|[pP]ounds?|reais|pesos|kronor|kroner|Franken|francs|рубл\\p{L}+)(?!\\p{L})`;
const CURRENCY_BEFORE = new RegExp(`(?<=(${SIGN})(?:(?<=kr|Rp|Rs)\\.)?[ \\u00a0\\u202f*]{0,3})`, 'uy');
const CURRENCY_AFTER = new RegExp(`[ \\u00a0\\u202f]?(${SIGN}|[円元원]|[,:][-–])(?!\\d)`, 'uy');

const UNITS = [
  '[mµk]g|lbs?|oz|[mcd]l|gal|[ncmk]m|mi|ft|in|yd|sqft|sqm|mph|km?ph|rpm|[kmgt]i?b|[kmg]bps|[kmg]?hz|k?wh|[km]w|mah|k?cal',
  'px|pt|r?em|dpi|fps|pcs?|[nm]s|(?:sec|min|hr|hour|day|wk|week|mo|month|yr|year)s?|[ap]m|st|nd|rd|th|[mb]n|euros?|kr|руб|кг',
];
const UNIT = new RegExp(`^-?(?:${[...UNITS, CURRENCY].join('|')})$`, 'i');

/** Whether what follows a number leaves it a figure, as in "23kg" and "30-day", or makes it a name, as in "14c". */
export function isUnit(suffix: string, number: string): boolean {
  return /^[bdghklmsxyBKLMVW]?$/.test(suffix) || UNIT.test(suffix) || (number.length <= 3 && /^-[a-z]{3}/.test(suffix));
}

/** The currency of the figure from `start` up to `end`. */
export function currencyBeside(text: string, start: number, end: number): string | undefined {
  CURRENCY_BEFORE.lastIndex = start;
  CURRENCY_AFTER.lastIndex = end;
  return (CURRENCY_AFTER.exec(text) ?? CURRENCY_BEFORE.exec(text))?.[1];
}
