import { Bm25, countsOf, matchesSql, queryKeywordsOf, weightOf } from '#core';
import type { Queryable } from '#database';
import { markOf, passagesOf, rowsOf, type Shelf } from './bases.js';
import { MAX_PASSAGES_FOUND } from './limits.js';

/** BM25's usual one. */
const LENGTH_WEIGHT = 0.75;

// These bound what a search reads, however large its base is.
const MOST_BY_RARE_TERMS = 800;
const MOST_BY_COMMON_TERMS = 300;
const ENOUGH_BY_COMMON_TERMS = MAX_PASSAGES_FOUND;
const MOST_COMMON_TERMS = 6;

const STATISTICS = `
  SELECT term, base.passages AS size, base.terms / greatest(base.passages, 1) AS "meanLength",
    coalesce((SELECT passages FROM knowledge_terms AS known WHERE base_id = $1 AND known.term = asked.term COLLATE "C"), 0) AS holders
  FROM knowledge_bases AS base, unnest(tsvector_to_array(to_tsvector('english', $2))) AS asked (term)
  WHERE base.id = $1 ORDER BY holders, term`;

interface Term {
  term: string;
  holders: number;
  size: number;
  meanLength: number;
}

/** One query's keywords in one base. */
export class KeywordQuery {
  /** By passage. It is about 1 for one that has every term. */
  readonly scores = new Map<string, number>();
  private readonly bm25: Bm25;

  private constructor(
    private readonly connection: Queryable,
    private readonly shelf: Shelf,
    /** Rarest first. */
    private readonly terms: Term[],
  ) {
    const { size = 0, meanLength = 0 } = terms[0] ?? {};
    const holders = new Map(terms.map(({ term, holders }) => [term, holders]));
    this.bm25 = new Bm25([...holders.keys()], { size, meanLength, holders }, LENGTH_WEIGHT);
  }

  static async of(connection: Queryable, shelf: Shelf, query: string): Promise<KeywordQuery> {
    const terms = await connection.query<Term>(STATISTICS, [shelf.id, queryKeywordsOf(query)]);
    return new KeywordQuery(connection, shelf, terms);
  }

  /** Scores every passage that has a rare term, and those that have the most of the common ones. */
  async search(): Promise<void> {
    const rare: string[] = [];
    const common: string[] = [];
    let reach = 0;
    for (const { term, holders, size } of this.terms.filter(({ holders }) => holders)) {
      reach = Math.min(size, reach + holders);
      (reach <= MOST_BY_RARE_TERMS ? rare : common).push(term);
    }
    if (rare.length) await this.scoreMatches(atLeast(1, rare), MOST_BY_RARE_TERMS);

    // A word's pieces come with the word, so they would count it twice.
    const words = common.filter((term) => weightOf(term) >= 1);
    const counted = (words.length ? words : common).slice(0, MOST_COMMON_TERMS);
    for (let count = counted.length; count > 0; count -= 1) {
      const found = await this.scoreMatches(atLeast(count, counted), MOST_BY_COMMON_TERMS);
      if (found >= ENOUGH_BY_COMMON_TERMS) return;
    }
  }

  async scoreAlso(ids: string[]): Promise<void> {
    const unscored = ids.filter((id) => !this.scores.has(id));
    if (unscored.length && this.terms.length) await this.score('id = ANY ($2)', unscored, unscored.length);
  }

  private scoreMatches(tsquery: string, limit: number): Promise<number> {
    return this.score('lexemes @@ $2::tsquery', tsquery, limit);
  }

  private async score(condition: string, value: unknown, limit: number): Promise<number> {
    const rows = await this.connection.query<{ id: string; length: number; matches: string }>(
      `SELECT id, length(lexemes), ${matchesSql('$1')} AS matches FROM ${rowsOf(passagesOf(this.shelf.partition), this.shelf, '$4')} WHERE ${condition} LIMIT $3`,
      [this.terms.map(({ term }) => term), value, limit, markOf(this.shelf)],
    );
    const { fullScore } = this.bm25;
    for (const { id, length, matches } of rows) {
      this.scores.set(id, matches ? this.bm25.score({ length, counts: countsOf(matches) }) / fullScore : 0);
    }
    return rows.length;
  }
}

/** The tsquery for passages that have `count` or more of the terms, which are only letters and digits. */
function atLeast(count: number, terms: string[]): string {
  if (count === 1) return terms.map((term) => `'${term}'`).join(' | ');
  const firsts = terms.slice(0, terms.length - count + 1);
  return firsts.map((term, index) => `'${term}' & (${atLeast(count - 1, terms.slice(index + 1))})`).join(' | ');
}
