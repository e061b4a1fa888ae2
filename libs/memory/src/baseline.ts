/** Texts about nothing that a user is likely to ask. */
export const NEUTRAL_TEXTS = [
  'The ferry was late because of fog.',
  'Copper prices fell slightly.',
  'Please tighten the bolts.',
  'Owls hunt at night.',
  'The committee postponed its vote.',
  'Magma cools into granite.',
  'A triangle has three sides.',
  'She mailed the parcel.',
];

// Closeness is the share of the way from the baseline's mean to a cosine of 1. Only what lies beyond chance counts.
const MIN_CHANCE_CLOSENESS = 0.2;
const CHANCE_DEVIATIONS = 3;

/** The cosines that unrelated texts have with one query. */
export interface Baseline {
  /** About 0 for some models, and 0.75 for others. */
  mean: number;
  /** The standard deviation. A weak model's is large. */
  deviation: number;
}

/** The user's own memories can't show this, since there may be only one, or all may be on the query's subject. */
export function baselineOf(query: number[], neutralVectors: number[][]): Baseline {
  const cosines = neutralVectors.map((neutral) => cosineOf(query, neutral));
  const mean = cosines.reduce((total, cosine) => total + cosine, 0) / cosines.length;
  const deviation = Math.hypot(...cosines.map((cosine) => cosine - mean)) / Math.sqrt(cosines.length - 1);
  return { mean, deviation };
}

export function closenessBeyondChance(similarity: number | null, baseline?: Baseline): number {
  if (similarity === null || !baseline || baseline.mean >= 1) return 0;
  const range = 1 - baseline.mean;
  const closeness = (similarity - baseline.mean) / range;
  const chance = Math.max(MIN_CHANCE_CLOSENESS, (CHANCE_DEVIATIONS * baseline.deviation) / range);
  return Math.max(0, closeness - chance);
}

export function cosineOf(a: ArrayLike<number>, b: ArrayLike<number>): number {
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < a.length; index += 1) total += a[index]! * (b[index] ?? 0);
  return total;
}
