const ROMAN = { m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };
const LARGEST_IN_LETTERS = 3999;
const ALPHABET = 'abcdefghijklmnopqrstuvwxyz';

/**
 * An item's number, in a `style` as `<ol type>` names it.
 * After "z" Office goes on with "aa" and "bb", and a browser with "aa" and "ab".
 */
export function counter(number: number, style: string | undefined, afterZ: 'doubled' | 'counted'): string {
  if (!style || !/^[ai]$/i.test(style) || number < 1 || number > LARGEST_IN_LETTERS) return String(number);
  const text = /i/i.test(style) ? roman(number) : letters(number, afterZ);
  return /[AI]/.test(style) ? text.toUpperCase() : text;
}

function letters(number: number, afterZ: 'doubled' | 'counted'): string {
  const rounds = Math.floor((number - 1) / ALPHABET.length);
  const last = ALPHABET.charAt((number - 1) % ALPHABET.length);
  if (afterZ === 'doubled') return last.repeat(rounds + 1);
  return rounds ? letters(rounds, afterZ) + last : last;
}

function roman(number: number): string {
  let text = '';
  let left = number;
  for (const [numeral, value] of Object.entries(ROMAN)) {
    text += numeral.repeat(Math.floor(left / value));
    left %= value;
  }
  return text;
}
