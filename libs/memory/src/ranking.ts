import { weightOf } from './keywords.js';

// BM25's two constants. Memories are short, and a longer one usually says more, so length counts for little.
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.3;

/** What a match gains from the better of the memories one place away, and two places away. */
const NEIGHBOUR_SHARES = [0.5, 0.25];
/** Memories written further apart than this are no context for each other. */
const NEIGHBOUR_SECONDS = 3600;
/** This many of the best matches keep their places, whatever the neighbours of others add. */
const PROTECTED_PLACES = 3;

/** A similarity stands out fully when it is this share of the way from the user's median to 1. */
const CLEAR_SIMILARITY = 0.25;
/** Orders the memories whose similarity is no more than the median. */
const FAINT_WEIGHT = 0.001;
const RUNNERS_UP = 4;
/** The weight of a signal whose best match has no lead. */
const BASE_WEIGHT = 0.25;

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

export interface Comparison {
  terms: string[];
  /** All of the user's memories, oldest first. */
  candidates: Candidate[];
}

export interface Ranked {
  position: string;
  score: number;
}

/** The memories that match at all, best first, and the newer first among equals. */
export function rank(comparison: Comparison): Ranked[] {
  const { candidates } = comparison;
  const keywords = keywordScores(comparison);
  const meanings = meaningScores(candidates);
  const matches = candidates
    .map(({ position }, index) => ({ position, index, score: (keywords[index] ?? 0) + (meanings[index] ?? 0) }))
    .filter(({ score }) => score > 0)
    .reverse()
    .sort(byScore);

  const rest = matches.splice(PROTECTED_PLACES);
  for (const match of rest) if (keywords[match.index]) match.score += neighbourShare(candidates, keywords, match.index);
  rest.sort(byScore);
  // Raised clear of the rest, so that scores still fall down the list.
  for (const match of matches) match.score += rest[0]?.score ?? 0;
  return [...matches, ...rest].map(({ position, score }) => ({ position, score }));
}

const byScore = (a: Ranked, b: Ranked): number => b.score - a.score;
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const descending = (values: number[]): Float64Array => Float64Array.from(values).sort().reverse();

/** BM25 within one user's memories. The best match counts for less the more of the query it leaves out. */
function keywordScores({ terms, candidates }: Comparison): number[] {
  const holders = new Map<string, number>();
  for (const { counts } of candidates) for (const [term] of counts) holders.set(term, (holders.get(term) ?? 0) + 1);
  const rarity = (term: string): number => Math.log((candidates.length + 1) / ((holders.get(term) ?? 0) + 0.5));
  const worth = new Map(terms.map((term) => [term, weightOf(term) * rarity(term)]));
  const meanLength = sum(candidates.map(({ length }) => length)) / candidates.length;
  const scores = candidates.map(({ counts, length }) => {
    const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * length) / meanLength);
    return sum(counts.map(([term, count]) => ((worth.get(term) ?? 0) * count * (SATURATION + 1)) / (count + damping)));
  });
  const [best] = descending(scores);
  if (!best) return scores;
  const coverage = Math.min(1, best / sum([...worth.values()]));
  return weightedByLead(scores.map((score) => ((score / best) * (1 + coverage)) / 2));
}

/** Measured from the user's median, because models differ in how similar they find unrelated texts. */
function meaningScores(candidates: Candidate[]): number[] {
  const sorted = descending(candidates.map(({ similarity }) => similarity).filter((value) => value !== null));
  const [best = 0] = sorted;
  const median = sorted[sorted.length >> 1] ?? 0;
  const range = Math.max(best - median, CLEAR_SIMILARITY * (1 - median), Number.EPSILON);
  const scores = weightedByLead(
    candidates.map(({ similarity }) => Math.max(0, (similarity ?? median) - median) / range),
  );
  return candidates.map(({ similarity }, index) => (scores[index] ?? 0) + FAINT_WEIGHT * Math.max(0, similarity ?? 0));
}

/** A signal with a clear best match outweighs one that can't choose. Fusing by rank would treat the two alike. */
function weightedByLead(scores: number[]): number[] {
  const [best, ...runnersUp] = descending(scores).subarray(0, RUNNERS_UP + 1);
  if (!best) return scores;
  const lead = 1 - sum(runnersUp) / RUNNERS_UP / best;
  return scores.map((score) => score * (BASE_WEIGHT + lead));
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
