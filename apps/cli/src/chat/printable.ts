// Text from a model, a tool or a server must not drive the terminal.
import { INVISIBLE } from '#core';

// eslint-disable-next-line no-control-regex
const STYLE_OR_MOVE = /\x1b\[[\d;?]{0,32}[a-z]/gi;
const CONTROLS = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

export function printable(text: string): string {
  return text.replace(STYLE_OR_MOVE, '').replace(CONTROLS, '');
}

export function oneLine(text: string, maxLength: number): string {
  const line = printable(text).replace(/\s+/g, ' ').trim();
  return line.length > maxLength ? `${line.slice(0, maxLength - 1).toWellFormed()}…` : line;
}

/** Drops nothing: whoever approves a call sees all that it holds, with what is invisible spelled out. */
export function exactJson(value: unknown): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, 2).replace(INVISIBLE, (found) => found.split('').map(escape).join(''));
}
