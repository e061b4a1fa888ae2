export const CURRENCY = [...Intl.supportedValuesOf('currency'), 'Rs'].join('|');

const UNITS = [
  '[mµk]g|lbs?|oz|[mcd]l|gal|[ncmk]m|mi|ft|in|yd|sqft|sqm|mph|km?ph|rpm|[kmgt]i?b|[kmg]bps|[kmg]?hz|k?wh|[km]w|mah|k?cal',
  'px|pt|r?em|dpi|fps|pcs?|[nm]s|(?:sec|min|hr|hour|day|wk|week|mo|month|yr|year)s?|[ap]m|st|nd|rd|th|[mb]n|euros?|kr|руб|кг',
];
const UNIT = new RegExp(`^-?(?:${[...UNITS, CURRENCY].join('|')})$`, 'i');

/** Whether what follows a number leaves it a figure, as in "23kg" and "30-day", or makes it a name, as in "14c". */
export function isUnit(suffix: string, number: string): boolean {
  return /^[bdghklmsxyBKLMVW]?$/.test(suffix) || UNIT.test(suffix) || (number.length <= 3 && /^-[a-z]{3}/.test(suffix));
}
