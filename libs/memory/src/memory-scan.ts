import { Injectable } from '@nestjs/common';
import { countsOf, distinctiveWordsOf, matchesSql, queryKeywordsOf } from '#core';
import { Database } from '#database';
import type { QueryEmbedding } from './embeddings.js';
import type { Comparison, QueryTerms } from './ranking.js';
import type { MemoryReader } from './reader.js';

/** A longer query gives keywords from this many characters at each end, which bounds the cost of a search. */
const QUERY_END_LENGTH = 2000;

const TERMS = `
  SELECT tsvector_to_array(to_tsvector('english', $1)) AS terms,
    tsvector_to_array(to_tsvector('english', $2)) AS "distinctiveTerms"`;

// An exact scan of one user's rows: a filtered approximate index can return too few.
const SCAN = `
  SELECT position, date_part('epoch', created_at) AS written, length(lexemes) AS length,
    ${matchesSql('$2')} AS matches,
    CASE WHEN embedding_model = $4 AND embedding_size = $5 THEN 1 - (embedding <=> $3) END AS similarity,
    embedding_model = $4 AND embedding_size <> $5 AS is_resized
  FROM memories WHERE user_id = $1 AND ($6 OR NOT is_private) ORDER BY position`;

const OUTDATE_RESIZED = `
  WITH changed AS (UPDATE users SET memory_version = memory_version + 1 WHERE id = $1 RETURNING id)
  UPDATE memories SET embedding_model = NULL FROM changed
  WHERE user_id = changed.id AND embedding_model = $2 AND embedding_size <> $3`;

interface Row {
  position: string;
  written: number;
  length: number;
  /** A tsvector, such as `'cat':1A,7A 'tea':3A`. */
  matches: string;
  similarity: number | null;
  is_resized: boolean | null;
}

/** Compares a query with each of a user's memories. */
@Injectable()
export class MemoryScan {
  constructor(private readonly database: Database) {}

  async compare({ userId, seesPrivate }: MemoryReader, query: string, embedding?: QueryEmbedding): Promise<Comparison> {
    const { terms, distinctiveTerms } = await this.termsOf(endsOf(query));
    const { vector, model, size, baseline } = embedding ?? {};
    const rows = await this.database.query<Row>(SCAN, [userId, terms, vector, model, size, seesPrivate]);
    // Only a fresh vector shows that a model has changed size under its name. The backfill takes it from here.
    if (rows.some((row) => row.is_resized)) await this.database.query(OUTDATE_RESIZED, [userId, model, size]);
    const candidates = rows.map(({ position, written, length, matches, similarity }) => ({
      position,
      written,
      length,
      counts: countsOf(matches),
      // pgvector gives NaN where a vector's length overflows.
      similarity: Number.isFinite(similarity) ? similarity : null,
    }));
    return { terms, distinctiveTerms, baseline, candidates };
  }

  private async termsOf(query: string): Promise<QueryTerms> {
    const keywords = [queryKeywordsOf(query), queryKeywordsOf(distinctiveWordsOf(query))];
    const [row] = await this.database.query<QueryTerms>(TERMS, keywords);
    return row ?? { terms: [], distinctiveTerms: [] };
  }
}

function endsOf(query: string): string {
  if (query.length <= 2 * QUERY_END_LENGTH) return query;
  return `${query.slice(0, QUERY_END_LENGTH)} ${query.slice(-QUERY_END_LENGTH)}`;
}
