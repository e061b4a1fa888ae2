import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import type { Embedding } from './embeddings.js';
import { keywordsOf } from './keywords.js';
import type { Comparison } from './ranking.js';

/** A longer query gives keywords from this many characters at each end, which bounds the cost of a search. */
const QUERY_END_LENGTH = 2000;

const TERMS = `SELECT tsvector_to_array(to_tsvector('english', $1)) AS terms`;

// An exact scan of one user's rows: a filtered approximate index can return too few.
// Marking the query's terms with a weight and filtering by it cuts each tsvector down to them.
const SCAN = `
  SELECT position, date_part('epoch', created_at) AS written, length(lexemes) AS length,
    ts_filter(setweight(lexemes, 'A', $2), '{a}') AS matches,
    CASE WHEN embedding_model = $4 AND embedding_size = $5 THEN 1 - (embedding <=> $3) END AS similarity,
    embedding_model = $4 AND embedding_size <> $5 AS is_resized
  FROM memories WHERE user_id = $1 ORDER BY position`;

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

  async compare(userId: string, query: string, embedding?: Embedding): Promise<Comparison> {
    const [{ terms } = { terms: [] }] = await this.database.query<{ terms: string[] }>(TERMS, [
      keywordsOf(endsOf(query)),
    ]);
    const { vector, model, size } = embedding ?? {};
    const rows = await this.database.query<Row>(SCAN, [userId, terms, vector, model, size]);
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
    return { terms, candidates };
  }
}

function endsOf(query: string): string {
  if (query.length <= 2 * QUERY_END_LENGTH) return query;
  return `${query.slice(0, QUERY_END_LENGTH)} ${query.slice(-QUERY_END_LENGTH)}`;
}

// Terms are letters and digits, so nothing in them is escaped.
function countsOf(tsvector: string): [string, number][] {
  if (!tsvector) return [];
  return tsvector.split(' ').map((item) => [item.slice(1, item.lastIndexOf("'")), item.split(',').length]);
}
