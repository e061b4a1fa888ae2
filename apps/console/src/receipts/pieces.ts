export interface Piece {
  text: string;
  /** Which of the wanted texts this is, if any. */
  found?: string;
}

const escape = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** Not part of a longer word or figure, so that 15 is not found in 2015 or 15.5. */
const alone = (pattern: string): string => String.raw`(?<![\p{L}\p{N}]|\d[.,])${pattern}(?![\p{L}\p{N}]|[.,]\d)`;

/** Cuts `text` at each of `wanted`: where it stands alone or, if it never does, wherever it occurs. */
export function piecesOf(text: string, wanted: string[]): Piece[] {
  const longestFirst = wanted.filter(Boolean).sort((a, b) => b.length - a.length);
  if (!longestFirst.length) return [{ text }];
  const patterns = longestFirst.map((value) => {
    const exact = escape(value);
    return new RegExp(alone(exact), 'iu').test(text) ? alone(exact) : exact;
  });
  // With one group in the pattern, every second part is a match.
  return text.split(new RegExp(`(${patterns.join('|')})`, 'iu')).map((part, index) => ({
    text: part,
    found: index % 2 ? longestFirst.find((value) => value.toLowerCase() === part.toLowerCase()) : undefined,
  }));
}

const BEFORE = 36;
const AFTER = 48;

/** The words around the first place where `find` is, on one line. */
export function excerptOf(text: string, find: string): string | undefined {
  const [head, match] = piecesOf(text, [find]);
  if (!head || !match) return undefined;
  const start = Math.max(0, head.text.length - BEFORE);
  const end = head.text.length + match.text.length + AFTER;
  return `${start ? '…' : ''}${text.slice(start, end).toWellFormed()}${end < text.length ? '…' : ''}`;
}
