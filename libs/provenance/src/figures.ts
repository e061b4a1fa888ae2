// A figure's key is its value in plain digits, without a sign. It is worked out on the digits, so nothing is rounded.

/** The words that scale a figure, by their power of ten. "Mil" is a thousand, as in Spanish and Portuguese. */
const SCALE_WORDS: [power: number, words: string][] = [
  [-2, '%|percent|per cent|prozent|procent|pour cent|por ciento|por cento|per cento|パーセント'],
  [2, 'hundred'],
  [
    3,
    'thousand|tausend|tsd|mille|mila|mil|duizend|tusen|tys|тыс|тысяч|тысячи|тысяча|ribu|nghìn|ngàn|ألف|آلاف|हज़ार|हजार|พัน',
  ],
  [3, '千|천'],
  [4, '万|萬|만|หมื่น'],
  [5, 'lakh|lakhs|लाख|แสน'],
  [6, 'million|millions|mn|mln|mio|millionen|millón|millones|milhão|milhões|milione|milioni|miljoen|miljoner|milyon'],
  [6, 'млн|миллион|миллиона|миллионов|juta|triệu|مليون|ملايين|ล้าน|百万|百萬|백만'],
  [7, 'crore|crores|करोड़|千万|千萬|천만'],
  [8, '億|亿|억'],
  [9, 'billion|bn|mrd|mld|milliarde|milliarden|milliard|milliards|mil millones|mil milhões|bilhão|bilhões'],
  [9, 'miliardo|miliardi|miljard|miljarder|milyar|miliar|млрд|миллиард|миллиарда|миллиардов|tỷ|مليار|พันล้าน'],
  [12, 'trillion|billionen|трлн|兆|万亿|萬億|조'],
];
const WORD_POWERS = new Map(
  SCALE_WORDS.flatMap(([power, words]) => words.split('|').map((word) => [word, power] as const)),
);
const LETTER_POWERS: Record<string, number> = { k: 3, m: 6, b: 9 };
const LONGEST_FIRST = [...WORD_POWERS.keys()].sort((a, b) => b.length - a.length).join('|');
// A letter scales only the figure that it touches: "5 m" is a length. And "千克" is a kilogram.
const SCALE = new RegExp(
  `(?:[ \\u00a0\\u202f]?(${LONGEST_FIRST})|([kmb]))` +
    '(?!(?<=[\\p{sc=Latin}\\p{sc=Cyrillic}])[\\p{sc=Latin}\\p{sc=Cyrillic}]|(?<=千)[克米瓦卡])',
  'iuy',
);
const LARGEST_POWER = 400;
/** As most figures are. */
const IS_OWN_KEY = /^[1-9]\d*(?:\.\d*[1-9])?$/;

/** `plain` is digits with at most a point and an exponent. */
function figureKey(plain: string, power: number = 0): string {
  if (!power && IS_OWN_KEY.test(plain)) return plain;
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
  const power = WORD_POWERS.get(word?.toLowerCase() ?? '') ?? LETTER_POWERS[letter?.toLowerCase() ?? ''] ?? 0;
  return { keys: power ? [figureKey(plain), figureKey(plain, power)] : [figureKey(plain)], scale, isScaled: power > 0 };
}

export function isScaleWord(word: string): boolean {
  return WORD_POWERS.has(word.toLowerCase());
}

const SMALL_UNITS: Record<string, number> = { 百: 2, 백: 2, 千: 3, 천: 3 };
const MYRIAD = '[万萬만億亿억兆조]';
const BELOW_MYRIAD = '(?:(?:\\d[千천百백]){1,2}\\d{0,3}|\\d,\\d{3}|\\d{1,4})';

/** A figure in several pieces, as Chinese, Japanese and Korean write it: "1億2000万", "3万5千", "3만 5000". */
export const IN_MYRIADS =
  `(?=\\d[\\d,]{0,4}(?:[千천百백]|${MYRIAD}|(?:[千천百백]${MYRIAD}))(?:(?<=[만억조]) )?\\d)` +
  `(?:${BELOW_MYRIAD}${MYRIAD}(?:(?<=[만억조]) (?=\\d))?){0,3}(?:${BELOW_MYRIAD}${MYRIAD}?)(?![.,]?\\d)`;

export function myriadsKey(written: string): string {
  let total = 0n;
  let group = 0n;
  for (const [, digits = '', unit = ''] of written.replace(/[, ]/g, '').matchAll(/(\d*)(\D?)/g)) {
    group += BigInt(digits) * 10n ** BigInt(SMALL_UNITS[unit] ?? 0);
    if (Object.hasOwn(SMALL_UNITS, unit)) continue;
    total += group * 10n ** BigInt(WORD_POWERS.get(unit) ?? 0);
    group = 0n;
  }
  return String(total);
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
      const power = WORD_POWERS.get(word);
      if (!power) part += WORD_VALUES.get(word) ?? 0;
      else if (power === 2) part = (part || 1) * 100;
      else [total, part] = [total + (part || 1) * 10 ** power, 0];
    }
    yield { text: phrase, keys: figureKeys(String(total + part), text, index + phrase.length).keys };
  }
}

/** In digits or in English. 0 for any other word. */
export function wholeNumberIn(word: string): number {
  return Number(word) || (WORD_VALUES.get(word.toLowerCase()) ?? 0);
}
