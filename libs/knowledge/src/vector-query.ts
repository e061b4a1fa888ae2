import { toSql } from 'pgvector';
import type { Queryable } from '#database';
import { closenessBeyondChance, type QueryEmbedding } from '#memory';
import { markOf, rowsOf, type Shelf, vectorsOf } from './bases.js';
import { sketchOf } from './sketch.js';

/** How many the index gives by their sketches, to be compared by their whole vectors. */
export const NEIGHBOURS = 100;
const OUTDATED_PER_STATEMENT = 1000;

export interface Meanings {
  /** By passage, from 0 to 1. */
  scores: Map<string, number>;
  /** Whether the model has changed its size under its name. */
  isResized: boolean;
}

/** Scores the passages that are nearest to the query, and those of `ids`. */
export async function searchVectors(
  connection: Queryable,
  shelf: Shelf,
  { vector, model, size, baseline }: QueryEmbedding,
  ids: string[],
): Promise<Meanings> {
  const table = vectorsOf(shelf.partition);
  const rows = await connection.query<{ id: string; similarity: number | null }>(
    `SELECT id, CASE WHEN vector_dims(embedding) = $3 THEN 1 - (embedding <=> $1) END AS similarity FROM (
       (SELECT id, embedding, embedding_model FROM ${rowsOf(table, shelf, '$6')} ORDER BY sketch <#> $4 LIMIT ${NEIGHBOURS})
       UNION ALL SELECT id, embedding, embedding_model FROM ${table} WHERE id = ANY ($5)
     ) AS compared WHERE embedding_model = $2`,
    [vector, model, size, toSql(sketchOf(JSON.parse(vector) as number[])), ids, markOf(shelf)],
  );
  return {
    // pgvector gives NaN where a vector's length overflows.
    scores: new Map(rows.map(({ id, similarity }) => [id, closenessBeyondChance(similarity, baseline) || 0])),
    isResized: rows.some(({ similarity }) => similarity === null),
  };
}

/** Leaves the vectors of another size to the backfill. */
export async function outdateResized(
  database: Queryable,
  { partition }: Shelf,
  { model, size }: QueryEmbedding,
): Promise<void> {
  const table = vectorsOf(partition);
  const sql = `
    UPDATE ${table} SET embedding_model = NULL, embedding = NULL, sketch = NULL WHERE id = ANY (ARRAY(
      SELECT id FROM ${table} WHERE embedding_model = $1 AND vector_dims(embedding) <> $2
      LIMIT ${OUTDATED_PER_STATEMENT} FOR NO KEY UPDATE SKIP LOCKED
    )) RETURNING id`;
  for (let isMore = true; isMore;) isMore = (await database.query(sql, [model, size])).length > 0;
}
