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

/** The cosines that unrelated texts have with one query. */
export interface Baseline {
  /** About 0 for some models, and 0.75 for others. */
  mean: number;
  /** The standard deviation. A weak model's is large. */
  deviation: number;
}

/** The user's own memories can't show this, since there may be only one, or all may be on the query's subject. */
export function baselineOf(query: number[], neutralVectors: number[][]): Baseline {
  const cosines = neutralVectors.map(
    (neutral) => dot(query, neutral) / Math.sqrt(dot(query, query) * dot(neutral, neutral)),
  );
  const mean = cosines.reduce((total, cosine) => total + cosine, 0) / cosines.length;
  const deviation = Math.hypot(...cosines.map((cosine) => cosine - mean)) / Math.sqrt(cosines.length - 1);
  return { mean, deviation };
}

function dot(a: number[], b: number[]): number {
  return a.reduce((total, value, index) => total + value * (b[index] ?? 0), 0);
}
