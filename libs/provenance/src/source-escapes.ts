// A source as its reader sees it, without the escapes of JSON and HTML.
import { decodeHTMLStrict } from 'entities';

export const LOOKS_LIKE_JSON = /^(?:```\n)?\s*(?:\{\s*"|\[\s*(?:[{["]|[-\d.]+\s*,))/;
export const STRING_OR_COMMA = /"[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?$)|,/g;
const JSON_ESCAPE = /\\(?:u[\da-f]{4}|.)/gi;

// Not JSON.parse: a result may be cut short, and its long numbers must keep every digit.
export function withoutEscapes(raw: string): string {
  const unescapeJson = (piece: string): string => (piece === ',' ? ', ' : piece.replace(JSON_ESCAPE, characterOf));
  const text = LOOKS_LIKE_JSON.test(raw) ? raw.replace(STRING_OR_COMMA, unescapeJson) : raw;
  // These stand inside values, whose rules know them by their plainer twins.
  return decodeHTMLStrict(text.replace(/&(?:minus|hyphen);/g, '-').replaceAll('&thinsp;', '\u202f'));
}

/** What a backslash and its letters stand for. Any blank is a line break, which ends a value. */
export function characterOf(escape: string): string {
  if (escape.length > 2) return String.fromCharCode(parseInt(escape.slice(2), 16));
  return /[bfnrt]/.test(escape) ? '\n' : escape.slice(1);
}
