// A figure as a whole, however its digits are grouped.
import { figureKeys } from './figures.js';
import { identifier } from './identifiers.js';
import { currencyBeside, isUnit } from './units.js';
import type { Value } from './value.types.js';

export const NUMBER = '(?:(?:0|[1-9]\\d*)(?:\\.\\d+)?|\\.\\d+)';
export const FIGURE = new RegExp(`^${NUMBER}(?:[eE][-+]?\\d{1,3})?$`);

const POINT_BEFORE_THREE = /^[1-9]\d{0,2}\.\d{3}$/;
/** Beside these a point may be either. Beside any other currency, three digits after it are no cents. */
const WITH_DECIMAL_POINT =
  /^(?:[$£₹¥]|USD|GBP|CAD|AUD|INR|CNY|CHF|KWD|BHD|OMR|JOD|TND|LYD|IQD|[dD]ollars?|[pP]ounds?)$/;
/** What binary fractions leave behind in a sum: 59.970000000000006. */
const NOISE = /\.\d*(?:0{5}|9{5})\d+$/;
const DIGITS_OF_DOUBLE = 15;
const DIGITS_WITHOUT_NOISE = 12;
const DIGITS_OF_SINGLE = 7;

/** `plain` is its digits, and `token` its spelling at `at` of `text`. */
export function figure(plain: string, token: string, at: number, text: string): Value {
  const { keys, scale, isScaled } = figureKeys(plain, text, at + token.length);
  return { form: 'figure', text: token + scale, at, keys, isScaled };
}

export function figuresIn(token: string, at: number, pattern: RegExp): Value[] {
  const parts: Value[] = [];
  // Not `matchAll`, which copies its pattern for each of a result's thousands of dates.
  for (let match = pattern.exec(token); match; match = pattern.exec(token)) {
    const { 0: part, index } = match;
    parts.push(FIGURE.test(part) ? figure(part, part, at + index, '') : identifier(part, at + index));
  }
  return parts;
}

/** One that has only digits, a point and an exponent. */
export function plainFigure(token: string, at: number, text: string): Value {
  const value = figure(token, token, at, text);
  if (token.length > DIGITS_OF_DOUBLE) return withoutNoise(value, token);
  if (value.isScaled || !POINT_BEFORE_THREE.test(token)) return value;
  const inThousands = figure(token.replace('.', ''), token, at, text);
  const currency = currencyBeside(text, at, at + token.length);
  // With no zero at its end it may be a copy of a price in a result, such as a litre's.
  if (currency && !WITH_DECIMAL_POINT.test(currency))
    return { ...inThousands, accepts: token.endsWith('0') ? [] : value.keys };
  const [, unit = ''] = /^ ?(%|\p{L}*)/u.exec(text.slice(at + token.length, at + token.length + 10)) ?? [];
  const isMeasure = unit === '%' || (!currency && unit !== '' && isUnit(unit, token));
  const isData = /["'] ?: ?"?$/.test(text.slice(Math.max(0, at - 5), at));
  return isMeasure || isData ? value : { ...value, otherwise: [inThousands] };
}

/** "1 299". With no currency beside it, "2 150" may also be a quantity and a price. */
export function spacedFigure(token: string, at: number, text: string): Value {
  const value = figure(token.replace(/\s/g, '').replace(',', '.'), token, at, text);
  const currency = currencyBeside(text, at, at + value.text.length);
  const isOne = !token.includes(' ') || (currency && !/[$£]$/.test(text.slice(at - 1, at)));
  return isOne ? value : { ...value, form: 'series', parts: figuresIn(token.replace(',', '.'), at, /\S+/g) };
}

function withoutNoise(value: Value, token: string): Value {
  const number = Number(token);
  const isSingle = token.includes('.') && Math.fround(number) === number;
  if (!isSingle && !NOISE.test(token)) return value;
  const meant = String(Number(number.toPrecision(isSingle ? DIGITS_OF_SINGLE : DIGITS_WITHOUT_NOISE)));
  // Rounding must drop noise, and no digit that counts.
  const isClose = Math.abs(Number(meant) - number) <= number * (isSingle ? 2 ** -24 : 1e-14);
  return isClose ? { ...value, keys: [...value.keys, ...figureKeys(meant, '', 0).keys] } : value;
}
