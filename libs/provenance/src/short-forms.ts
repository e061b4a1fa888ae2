// Identifiers as people shorten them in prose: by their number, their last digits, or the start of a hash.
// These have keys of their own, which only an answer looks up: a call must have the identifier whole.
import { currencyBeside } from './units.js';
import type { Find, Mention, Placed, Spelling } from './value.types.js';

/** A shorter number is in some identifier by chance. */
const NUMBER_OF_IDENTIFIER = /(?<=\p{L}[-_ #/]{0,2})\d{4,}$/u;
const ENDING_LENGTHS = [2, 3, 4];
const LONGEST_ENDING = 4;
const LONG_NUMBER = /^\+?\(?\d(?:[-() ]{0,2}\d){5,}$/;
const HASH = /^[\da-f]{8}[\da-f-]{8,}$/i;
const HASH_START_LENGTH = 7;
const LONGEST_IDENTIFIER = 128;

const CUE_REACH = 48;
const MASK = '(?:[*•·●]{3}|[xX]{2}|••|…|\\.{3})[- ]?';
const ENDING_WORDS = [
  '\\bend(?:ing|s|ed)?(?: in| with| on)?',
  '\\b(?:last|final) (?:\\w+ )?(?:digits|numbers|four|4)(?: (?:are|is|of|being))?',
  'endet (?:auf|mit)|endend auf|endung|endziffern|eindig\\p{L}+ op',
  'termin\\p{L}+ (?:en|em|par|con|in)|finissant par',
  '末尾|尾号|尾號|下4桁|끝자리',
].join('|');
const ENDING_CUE = new RegExp(`(?:(?:${ENDING_WORDS})[\\s:：#*_\`"'“(はが为]{0,6}|${MASK})$`, 'iu');
const MASKED = /^(?:x{2,}[- ]?)+(\d{2,})$/i;

/** The keys under which a source's value is found when it is shortened. */
export function shortKeysOf({ text }: Spelling): string[] {
  if (text.length <= LONGEST_ENDING || text.length > LONGEST_IDENTIFIER) return [];
  const number = NUMBER_OF_IDENTIFIER.exec(text)?.[0];
  const digits = number ?? (LONG_NUMBER.test(text) ? digitsOf(text) : MASKED.exec(text)?.[1]);
  return [
    ...(number ? [`number ${number}`] : []),
    ...(digits ? ENDING_LENGTHS.map((length) => `ending ${digits.slice(-length)}`) : []),
    ...(HASH.test(text) ? [`start ${text.slice(0, HASH_START_LENGTH).toLowerCase()}`] : []),
  ];
}

/** Whether the prose gives a value as the last digits of something: "ending in 7447", "****7447". */
export function isEnding({ text, at }: Placed, prose: string): boolean {
  return /^\d{2,}$/.test(text) && ENDING_CUE.test(prose.slice(Math.max(0, at - CUE_REACH), at));
}

/** The identifier that a value in `prose` is short for. An amount of money is short for none. */
export function findLongForm(value: Placed, prose: string, find: Find): Mention | undefined {
  const { text, at } = value;
  if (currencyBeside(prose, at, at + text.length)) return undefined;

  const ending = MASKED.exec(text)?.[1] ?? (isEnding(value, prose) ? text : undefined);
  if (ending) {
    const mention = find(`ending ${ending.slice(-LONGEST_ENDING)}`);
    if (mention && digitsOf(mention.text).endsWith(ending)) return mention;
  }
  const lowered = text.toLowerCase();
  const hash = find(`start ${lowered.slice(0, HASH_START_LENGTH)}`);
  if (hash?.text.toLowerCase().startsWith(lowered)) return hash;
  // A masked number's last digits may also be a field of their own.
  return find(`number ${text}`) ?? (ending ? find(ending) : undefined);
}

function digitsOf(text: string): string {
  return text.replace(/\D/g, '');
}
