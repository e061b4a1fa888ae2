// Whether a value stands whole in a text. "anna@example.com" does not in "joanna@example.com.au", nor 3 in "3.5".
import type { SlicedWork } from '#core';
import { figureKeys, spelledFigures } from './figures.js';
import { findValues } from './values.js';

/** In these scripts no space ends a word, so any letter may. */
const UNSPACED =
  '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const WORD = `(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}_]`;
const JOINED_BEFORE = new RegExp(`${WORD}[-.@+/%'&?#~\\\\]{0,4}$`, 'u');
const JOINED_AFTER = new RegExp(`^(?:[-.@+/%&?#=~\\\\]{0,4}${WORD}|:\\d|:\\/)`, 'u');
const DIGITS_BEFORE = /\d[,:]$/;
const DIGITS_AFTER = /^,\d/;
const REACH = 6;
const MINUS_BEFORE = /(?<![\p{L}\d])[-−]\p{Sc}?$/u;

/** Without case. The Kelvin sign and "İ" stay as they are, since they would become other letters. */
export function foldCase(text: string): string {
  return text.replace(/[^\u212a\u0130]+/g, (piece) => piece.toLowerCase());
}

export function isNumber(value: string): boolean {
  return Number.isFinite(Number(value)) && String(Number(value)) === value;
}

/** Both are folded. */
export function* holdsText(text: string, value: string): SlicedWork<boolean> {
  for (const { before, after } of surroundingsOf(value, text)) {
    const isInNumber =
      (/^\d/.test(value) && DIGITS_BEFORE.test(before)) || (/\d$/.test(value) && DIGITS_AFTER.test(after));
    if (!isInNumber && !JOINED_BEFORE.test(before) && !JOINED_AFTER.test(after)) return true;
    yield;
  }
  return false;
}

/** A looser test, for what the model sent: a tool may well take "a@example.com" out of "a@example.com/x". */
export function* mentionsText(text: string, value: string): SlicedWork<boolean> {
  for (const { before, after } of surroundingsOf(value, text)) {
    if (!/[a-z\d]$/.test(before) && !/^[a-z\d]/.test(after)) return true;
    yield;
  }
  return false;
}

/** By value, with its sign and its scale. A piece of a date or of an identifier is no number. */
export function* holdsNumber(text: string, value: string): SlicedWork<boolean> {
  const isNegative = value.startsWith('-');
  const [key = ''] = figureKeys(value.replace(/^-/, ''), '', 0).keys;
  for (const { form, keys, isScaled, at } of findValues(text)) {
    const isEqual = (form === 'figure' || form === 'series') && keys.includes(key, isScaled ? 1 : 0);
    if (isEqual && MINUS_BEFORE.test(text.slice(Math.max(0, at - REACH), at)) === isNegative) return true;
    yield;
  }
  for (const { keys } of isNegative ? [] : spelledFigures(text)) {
    if (keys.includes(key)) return true;
    yield;
  }
  return false;
}

function* surroundingsOf(value: string, text: string): Generator<{ before: string; after: string }> {
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) {
    const end = at + value.length;
    yield { before: text.slice(Math.max(0, at - REACH), at), after: text.slice(end, end + REACH) };
  }
}
