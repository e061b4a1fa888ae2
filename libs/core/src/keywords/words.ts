// Latin, Greek and Cyrillic accents, and the optional vowel signs of Hebrew and Arabic.
const ACCENTS = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u05c1\u05c2]|[\u064b-\u065f]|\u0670|\u0640/g;
/** Where a particle of another script can join a name or a number, as in "IT에서" and "0042를". */
const SCRIPT_CHANGE =
  /(?<=[\p{LC}\p{N}])(?=\p{Lo})|(?<=\p{Lo}\p{M}{0,3})(?=[\p{LC}\p{N}])|(?<=\p{sc=Latin})(?=\p{sc=Cyrillic})/gu;
const IDEOGRAPHS = /[\p{sc=Han}\p{scx=Hiragana}\p{sc=Katakana}]+/gu;
const UNSPACED_LETTERS = /(?:(?!\p{N})[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])+/gu;
const LETTER_WITH_MARKS = /\p{L}\p{M}*/gu;
const WORD_OR_NUMBER = /[\p{L}\p{M}]+|\p{N}+/gu;
const COMPOUND = /[\p{L}\p{M}\p{N}]+(?:[^\p{L}\p{M}\p{N}\s'’,;—…]+[\p{L}\p{M}\p{N}]+)*/gu;
/** A name that keeps its capital after a prefix, as in Zulu "eThekwini" and Irish "hÉireann". */
const PREFIXED_NAME = /(?<=(?<!\p{L})\p{Ll}{1,4})\p{Lu}\p{Ll}{2,}/gu;
const DIGIT_GROUPS = /\p{N}+(?:[^\p{L}\p{N}]{1,3}\p{N}+)*/gu;

export interface Words {
  /** Words and numbers of the scripts that use spaces, in lower case. */
  words: string[];
  /** "INV-20-42", "inv2042" and "INV 20 42" meet in their joined forms. */
  identifiers: string[];
  /** Each run of Chinese or Japanese, as its characters. */
  ideographRuns: string[][];
  /** Each run of Thai, Lao, Khmer or Myanmar, as its letters. */
  letterRuns: string[][];
}

/** Drops accents, and parts words where the script changes. Keeps the case. */
export function normalize(text: string): string {
  return text.normalize('NFKD').replace(ACCENTS, '').normalize('NFC').replace(SCRIPT_CHANGE, ' ');
}

export function lowerCase(text: string): string {
  // Turkish and Greek each have two lower-case forms of one capital.
  return text.toLowerCase().replaceAll('ı', 'i').replaceAll('ς', 'σ');
}

export function splitWords(normalized: string): Words {
  const plain = lowerCase(normalized);
  const spaced = plain.replace(IDEOGRAPHS, ' , ').replace(UNSPACED_LETTERS, ' , ');
  const identifiers = [...matchesOf(spaced, COMPOUND), ...matchesOf(plain, DIGIT_GROUPS)]
    .map((compound) => matchesOf(compound, WORD_OR_NUMBER))
    .filter((parts) => parts.length > 1)
    .map((parts) => parts.join(''));
  return {
    words: [...matchesOf(spaced, WORD_OR_NUMBER), ...matchesOf(normalized, PREFIXED_NAME).map(lowerCase)],
    identifiers,
    ideographRuns: matchesOf(plain, IDEOGRAPHS).map((run) => matchesOf(run, LETTER_WITH_MARKS)),
    letterRuns: matchesOf(plain, UNSPACED_LETTERS).map((run) => matchesOf(run, LETTER_WITH_MARKS)),
  };
}

export function pairsOf(run: string[]): string[] {
  return run.slice(1).map((second, index) => `${run[index]}${second}`);
}

function matchesOf(text: string, pattern: RegExp): string[] {
  return text.match(pattern) ?? [];
}
