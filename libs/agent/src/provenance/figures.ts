// A figure's key is its value in plain digits, without a sign. It is worked out on the digits, so nothing is rounded.

const POWERS: Record<string, number> = {
  ...{ '%': -2, percent: -2, 'per cent': -2, hundred: 2, k: 3, thousand: 3, lakh: 5 },
  ...{ m: 6, mn: 6, million: 6, crore: 7, b: 9, bn: 9, billion: 9, trillion: 12 },
};
// A letter scales only the figure that it touches: "5 m" is a length.
const SCALE = /(?: ?(%|per ?cent|hundred|thousand|lakh|[mb]n|[mb]illion|crore|trillion)|([kmb]))(?![a-z])/iy;
const LARGEST_POWER = 400;

/** `plain` is digits with at most a point and an exponent. */
function figureKey(plain: string, power: number = 0): string {
  const [mantissa = '', exponent = '0'] = plain.split(/e/i);
  const [whole = '', fraction = ''] = mantissa.split('.');
  const shift = Number(exponent) + power;
  if (Math.abs(shift) > LARGEST_POWER) return plain.toLowerCase();
  const point = whole.length + shift;
  const digits = '0'.repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, '0');
  const after = digits.slice(Math.max(0, point)).replace(/(?<!0)0+$/, '');
  return (digits.slice(0, Math.max(0, point)).replace(/^0+/, '') || '0') + (after && `.${after}`);
}

/** The keys of a figure that ends at `end` of `text`: as written, and with a scale such as "%" or "million" after it. */
export function figureKeys(
  plain: string,
  text: string,
  end: number,
): { keys: string[]; scale: string; isScaled: boolean } {
  SCALE.lastIndex = end;
  const [scale = '', word, letter] = SCALE.exec(text) ?? [];
  const power = POWERS[(word ?? letter ?? '').toLowerCase()] ?? 0;
  return { keys: power ? [figureKey(plain), figureKey(plain, power)] : [figureKey(plain)], scale, isScaled: power > 0 };
}

const ONES =
  'one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen';
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety';
const WORD_VALUES = new Map([
  ...ONES.split(' ').map((word, index) => [word, index + 1] as const),
  ...TENS.split(' ').map((word, index) => [word, (index + 2) * 10] as const),
]);
const BELOW_100 = `(?:(?:${TENS})(?:[-\\s](?:${ONES.split(' ', 9).join(' ')}))?|${ONES})\\b`.replaceAll(' ', '|');
const BELOW_1000 = `(?:(?:a|${BELOW_100}) hundred\\b(?: (?:and )?${BELOW_100})?|${BELOW_100})`;
const LARGE = `(?:a|${BELOW_1000}) (?:thousand|[mb]illion)\\b`;
const IN_WORDS = new RegExp(`\\b(?:${LARGE}(?: ${LARGE}){0,2}(?: (?:and )?${BELOW_1000})?|${BELOW_1000})`, 'gi');

/** The figures that a text spells out in English, such as "two hundred and fifty". */
export function* spelledFigures(text: string): Generator<{ text: string; keys: string[] }> {
  for (const { 0: phrase, index } of text.matchAll(IN_WORDS)) {
    let [total, part] = [0, 0];
    for (const word of phrase.toLowerCase().split(/[-\s]/)) {
      const power = POWERS[word];
      if (!power) part += WORD_VALUES.get(word) ?? 0;
      else if (power === 2) part = (part || 1) * 100;
      else [total, part] = [total + (part || 1) * 10 ** power, 0];
    }
    yield { text: phrase, keys: figureKeys(String(total + part), text, index + phrase.length).keys };
  }
}
