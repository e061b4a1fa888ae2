import type { Spelling, Value } from './value.types.js';

/** With fewer digits, "10-20" would be a source for 1020. */
const SHORTEST_JOINED_NUMBER = 5;
/** A number this long, such as an account's or a telephone's, is grouped as each writer likes. */
const SHORTEST_FREELY_GROUPED = 9;
/** Before the key that a source in groups has for a value that is written without them. */
const JOINED = 'joined ';
const BYTE = '(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const ADDRESS_OR_VERSION = new RegExp(`(?<!\\d)${BYTE}([.-])${BYTE}\\1${BYTE}\\1${BYTE}(?!\\d)|\\d\\.\\d\\.\\d`);

export function identifier(text: string, at: number): Value {
  return { form: 'identifier', text, at, ...identifierKeys(text) };
}

/** Case and punctuation do not count, but where digits are parted does: "A-1-12" is "A112", and not "A-11-2". */
function identifierKeys(written: string): Omit<Spelling, 'text'> {
  // A version is the same without its "v".
  const text = written.replace(/^v(?=\d+\.\d+\.\d)/i, '').toLowerCase();
  const bare = text.replace(/[^\p{L}\d]/gu, '');
  if (bare.length === text.length) return { keys: [bare] };
  const couldBeFigure =
    /^\d+$/.test(bare) && (bare.length < SHORTEST_JOINED_NUMBER || /^\d*\.\d+-|-\d+\.\d+$/.test(text));
  if (couldBeFigure) return { keys: [text.replace(/\D/g, '-')] };
  if (!/\d[^\p{L}\d]+\d/u.test(text)) return { keys: [bare] };
  const isFixed = ADDRESS_OR_VERSION.test(text);
  if (!isFixed && bare.replace(/\D/g, '').length >= SHORTEST_FREELY_GROUPED) return { keys: [bare] };
  const keys = [text.replace(/(?<=\d)([^\p{L}\d]+)(?=\d)|[^\p{L}\d]/gu, (_, between?: string) => (between ? '-' : ''))];
  return isFixed ? { keys } : { keys, implies: [JOINED + bare], accepts: [bare] };
}

/** Every key under which a source for it may be. */
export function soughtKeys({ keys, accepts = [] }: Spelling): string[] {
  return [...keys, ...accepts, ...keys.map((key) => JOINED + key)];
}

export function withoutJoin(key: string): string {
  return key.startsWith(JOINED) ? key.slice(JOINED.length) : key;
}
