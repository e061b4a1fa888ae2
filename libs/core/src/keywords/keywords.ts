import { compoundEndsOf, rootsOf, shortFormsOf, shortStemsOf } from './affixes.js';
import { isStopWord, lookalikesOfStopWords, namesAmongStopWords } from './stop-words.js';
import { normalize, pairsOf, splitWords, type Words } from './words.js';

/** Raise this with any change to what `keywordsOf` gives, so that memories are indexed again, and documents when next put. */
export const KEYWORDS_VERSION = 2;

// A suffix tells the kinds of term apart, and its digit keeps PostgreSQL from stemming or dropping the term.
const asRoot = (text: string): string => `${text}0`;
const asShortWord = (text: string): string => `${text}0w`;
const asPart = (text: string): string => `${text}0p`;
const asName = (text: string): string => `${text}0n`;
const ROOT = /^(?:[\p{L}\p{M}]{5}|\p{sc=Hangul}+)0$/u;
const SHORT_WORD_OR_PART = /^[\p{L}\p{M}]{2,4}0[wp]$/u;
const NAME = /^[a-z]+0n$/;
const SENTENCE_START = /(?:^|[.!?:]\s)[A-Z](?![A-Z])/g;
const ORDINARY_WORD = /^(?:[a-z\p{P}]*|\d{1,2}\p{P}*)$/u;
const CASELESS = /^\p{Lo}/u;

// Another word may share a piece by chance, and the more easily the shorter it is.
const ROOT_WEIGHT = 0.4;
const SHORT_WEIGHT = 0.2;

/**
 * The terms of a stored text, for `to_tsvector('english', …)`. They are bare and in lower case, so that the lexemes
 * don't depend on PostgreSQL's locale or its parser's guesses.
 */
export function keywordsOf(text: string): string {
  const normalized = normalize(text);
  const split = splitWords(normalized);
  const lookalikes = lookalikesOfStopWords(text);
  const words = [...contentWordsOf(split), ...lookalikes];
  return [
    ...commonTermsOf(split),
    ...split.letterRuns.flat(),
    ...split.ideographRuns.flat().filter(isKana),
    ...words.flatMap(shortFormsOf).map(asShortWord),
    ...words.flatMap(shortStemsOf).map(asPart),
    ...words.flatMap(compoundEndsOf).map(asPart),
    ...namesAmongStopWords(normalized).map(asName),
    ...lookalikes.map(asName),
  ].join(' ');
}

/**
 * The terms to look for. Short words look for parts and parts for short words, so "oulu" and "oulussa" find each
 * other, but "company" doesn't find "computer".
 */
export function queryKeywordsOf(query: string): string {
  const normalized = normalize(query);
  const split = splitWords(normalized);
  const lookalikes = lookalikesOfStopWords(query);
  const words = [...contentWordsOf(split), ...lookalikes];
  const terms = commonTermsOf(split);
  // With nothing else to look for, "it" or "the who" can only be a name.
  const names = terms.every(isStopWord) ? terms : [...namesAmongStopWords(normalized), ...lookalikes];
  return [
    ...terms,
    // One letter of a longer word is in nearly every text.
    ...[...split.letterRuns, ...split.ideographRuns].filter((run) => run.length === 1).flat(),
    ...words.flatMap(shortFormsOf).map(asPart),
    ...words.flatMap(shortStemsOf).map(asShortWord),
    // A short word that has lost a clitic or a vowel sign is no longer among the plain words.
    ...words
      .filter((word) => CASELESS.test(word))
      .flatMap(shortFormsOf)
      .map(asShortWord),
    ...names.map(asName),
  ].join(' ');
}

/** The query without its plain lower-case words and small numbers: its names, identifiers and other alphabets. */
export function distinctiveWordsOf(query: string): string {
  return query
    .replace(SENTENCE_START, (start) => start.toLowerCase())
    .split(/\s+/)
    .filter((word) => !ORDINARY_WORD.test(word))
    .join(' ');
}

/** How much a match of this term counts. A whole identifier outweighs its parts. */
export function weightOf(term: string): number {
  if (ROOT.test(term)) return ROOT_WEIGHT;
  if (SHORT_WORD_OR_PART.test(term)) return SHORT_WEIGHT;
  const isIdentifier = /\p{N}/u.test(term) && !NAME.test(term);
  return isIdentifier ? Math.min(4, Math.max(1, term.length / 3)) : 1;
}

function commonTermsOf(split: Words): string[] {
  const { words, identifiers, ideographRuns, letterRuns } = split;
  const roots = contentWordsOf(split).flatMap(rootsOf).map(asRoot);
  const pairs = [...ideographRuns, ...letterRuns].flatMap(pairsOf);
  const ideographs = ideographRuns.flat().filter((character) => !isKana(character));
  return [...words, ...identifiers, ...roots, ...ideographs, ...pairs];
}

function isKana(character: string): boolean {
  return !/^\p{sc=Han}/u.test(character);
}

function contentWordsOf({ words }: Words): string[] {
  return words.filter((word) => !isStopWord(word) && !/^\p{N}/u.test(word));
}
