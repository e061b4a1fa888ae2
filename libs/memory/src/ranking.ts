import { type Baseline, closenessBeyondChance } from './baseline.js';
import { Bm25, weightOf } from '#core';

// Memories are short, and a longer one usually says more, so length counts for little.
const LENGTH_WEIGHT = 0.3;

/** What a match gains from the better of the memories one place away, and two places away. */
const NEIGHBOUR_SHARES = [0.6, 0.4];
/** Memories written further apart than this are no context for each other. */
const NEIGHBOUR_SECONDS = 3600;
/** This many of the best matches keep their places, whatever the neighbours of others add. */
const PROTECTED_PLACES = 3;

/** At this weight, a closeness of 0.6 is worth a word that only one memory has. */
const MEANING_WEIGHT = 2.5;

/** Among this many memories, some resemble any message by chance. */
const MANY_MEMORIES = 50;
/** A memory that holds this share of the query's terms doesn't do so by chance. */
const CLEAR_COVERAGE = 0.4;
/** Nor is a meaning score this high a matter of chance. */
const CLEAR_MEANING = 0.25;

export interface Candidate {
  position: string;
  /** In seconds. */
  written: number;
  /** How many distinct terms it has. */
  length: number;
  /** The query's terms that it has, and how often. */
  counts: [string, number][];
  /** The cosine, if it has a vector that can be compared. */
  similarity: number | null;
}

export interface QueryTerms {
  terms: string[];
  /** Those that come from names, numbers and other alphabets. */
  distinctiveTerms: string[];
}

export interface Comparison extends QueryTerms {
  /** Missing if the query has no vector. */
  baseline?: Baseline;
  /** All of the user's memories, oldest first. */
  candidates: Candidate[];
}

export interface Ranked {
  position: string;
  score: number;
}

/** The memories that match at all, best first, and the newer first among equals. */
export function rank(comparison: Comparison): Ranked[] {
  const { candidates, baseline } = comparison;
  const keywords = keywordScores(comparison);
  const meanings = candidates.map(({ similarity }) => MEANING_WEIGHT * closenessBeyondChance(similarity, baseline));
  const isChance = chanceMatches(comparison, meanings);
  const scores = keywords.map((score, index) => score + (meanings[index] ?? 0));
  const matches = candidates
    .map(({ position }, index) => ({ position, index, score: scores[index] ?? 0 }))
    .filter(({ score, index }) => score > 0 && !isChance[index])
    .reverse()
    .sort(byScore);

  const rest = matches.splice(PROTECTED_PLACES);
  for (const match of rest) match.score += neighbourShare(candidates, scores, match.index);
  rest.sort(byScore);
  // Raised clear of the rest, so that scores still fall down the list.
  for (const match of matches) match.score += rest[0]?.score ?? 0;
  return [...matches, ...rest].map(({ position, score }) => ({ position, score }));
}

const byScore = (a: Ranked, b: Ranked): number => b.score - a.score;
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** BM25 within one user's memories. */
function keywordScores({ terms, candidates }: Comparison): number[] {
  const holders = new Map<string, number>();
  for (const { counts } of candidates) for (const [term] of counts) holders.set(term, (holders.get(term) ?? 0) + 1);
  const meanLength = sum(candidates.map(({ length }) => length)) / candidates.length;
  const bm25 = new Bm25(terms, { size: candidates.length, meanLength, holders }, LENGTH_WEIGHT);
  return candidates.map((candidate) => bm25.score(candidate));
}

/** For each memory, whether it shares only a stray word or a faint likeness with the query. It takes vectors to tell. */
function chanceMatches({ candidates, terms, distinctiveTerms }: Comparison, meanings: number[]): boolean[] {
  if (candidates.length < MANY_MEMORIES) return [];
  const distinctive = new Set(distinctiveTerms);
  const queryWeight = sum(terms.map(weightOf));
  const isOneWord = terms.filter((term) => weightOf(term) >= 1).length <= 1;
  return candidates.map(({ counts, similarity }, index) => {
    const meaning = meanings[index] ?? 0;
    const matched = counts.map(([term]) => term);
    if (!matched.length) return meaning < CLEAR_MEANING;
    if (isOneWord || similarity === null || meaning > 0) return false;
    if (matched.some((term) => distinctive.has(term))) return false;
    return sum(matched.map(weightOf)) < CLEAR_COVERAGE * queryWeight;
  });
}

/** What was said around a memory often holds the words that it leaves out. */
function neighbourShare(candidates: Candidate[], scores: number[], index: number): number {
  const written = (at: number): number => candidates[at]?.written ?? Infinity;
  const scoreAt = (at: number): number =>
    Math.abs(written(at) - written(index)) <= NEIGHBOUR_SECONDS ? (scores[at] ?? 0) : 0;
  return sum(
    NEIGHBOUR_SHARES.map((share, gap) => share * Math.max(scoreAt(index - gap - 1), scoreAt(index + gap + 1))),
  );
}
