const ACCENTS = /[\u0300-\u036f]/g;
const UNSPACED = /[\p{sc=Han}\p{scx=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+/gu;
const WORD_OR_NUMBER = /[\p{L}\p{M}]+|\p{N}+/gu;
const COMPOUND = /[\p{L}\p{M}\p{N}]+(?:[^\p{L}\p{M}\p{N}\s'’,;—…]+[\p{L}\p{M}\p{N}]+)*/gu;
const DIGIT_GROUPS = /\p{N}+(?:[^\p{L}\p{N}]{1,3}\p{N}+)*/gu;
const PREFIX = /^[\p{L}\p{M}]{5}/u;
const PREFIX_TERM = /^[\p{L}\p{M}]{5}0$/u;

/**
 * Text as bare lower-case terms, so that PostgreSQL's lexemes don't depend on its locale or its parser's guesses.
 * Memories and queries go through the same rules.
 */
export function keywordsOf(text: string): string {
  const plain = text.normalize('NFKD').toLowerCase().replace(ACCENTS, '').normalize('NFC').replace(UNSPACED, inPairs);
  const words = partsOf(plain);
  // "INV-20-42", "inv2042" and "INV 20 42" meet in their joined forms.
  const joined = [COMPOUND, DIGIT_GROUPS]
    .flatMap((pattern) => plain.match(pattern) ?? [])
    .map(partsOf)
    .filter((parts) => parts.length > 1)
    .map((parts) => parts.join(''));
  // PostgreSQL stems English here. A word's start stands in for its stem in any language; the digit keeps it whole.
  const prefixes = words.flatMap((word) => PREFIX.exec(word)?.map((start) => `${start}0`) ?? []);
  return [...words, ...joined, ...prefixes].join(' ');
}

/** How much a match of this term counts. A word's start is a guess, and a whole identifier outweighs its parts. */
export function weightOf(term: string): number {
  if (PREFIX_TERM.test(term)) return 0.4;
  return /\p{N}/u.test(term) ? Math.min(4, Math.max(1, term.length / 3)) : 1;
}

function partsOf(text: string): string[] {
  return text.match(WORD_OR_NUMBER) ?? [];
}

/** A script without spaces is matched by each character and each pair of them. */
function inPairs(run: string): string {
  return ` ${[...run].map((character, index, all) => `${character} ${all[index + 1] ? character + all[index + 1] : ''}`).join(' ')} `;
}
