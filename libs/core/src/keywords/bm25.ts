import { weightOf } from './keywords.js';

const SATURATION = 1.2;

/** The texts that are searched. A text's length is the number of its distinct terms. */
export interface Collection {
  size: number;
  meanLength: number;
  /** How many of them hold each of the query's terms. */
  holders: ReadonlyMap<string, number>;
}

/** One query's BM25, scaled so that a word which only one text has is worth about 1. */
export class Bm25 {
  private readonly worth: Map<string, number>;

  constructor(
    terms: string[],
    private readonly collection: Collection,
    private readonly lengthWeight: number,
  ) {
    const { size, holders } = collection;
    const rarity = (holderCount: number): number => Math.log((size + 1) / (holderCount + 0.5));
    this.worth = new Map(terms.map((term) => [term, (weightOf(term) * rarity(holders.get(term) ?? 0)) / rarity(1)]));
  }

  /** The score of a text of the mean length that has each term once. */
  get fullScore(): number {
    return [...this.worth.values()].reduce((total, worth) => total + worth, 0);
  }

  score({ counts, length }: { counts: [string, number][]; length: number }): number {
    const { lengthWeight } = this;
    const damping = SATURATION * (1 - lengthWeight + (lengthWeight * length) / this.collection.meanLength);
    let score = 0;
    for (const [term, count] of counts)
      score += ((this.worth.get(term) ?? 0) * count * (SATURATION + 1)) / (count + damping);
    return score;
  }
}

/** Marking the query's terms with a weight and filtering by it cuts the column `lexemes` down to them. */
export function matchesSql(terms: string): string {
  return `ts_filter(setweight(lexemes, 'A', ${terms}), '{a}')`;
}

// Terms are letters and digits, so nothing in them is escaped.
export function countsOf(tsvector: string): [string, number][] {
  if (!tsvector) return [];
  return tsvector.split(' ').map((item) => [item.slice(1, item.lastIndexOf("'")), item.split(',').length]);
}
