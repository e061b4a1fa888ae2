import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import { Embeddings } from './embeddings.js';
import { keywordsOf } from './keywords.js';
import type { FoundMemory } from './memory.entity.js';

export const MAX_SEARCH_RESULTS = 100;

// An exact scan of one user's rows: a filtered approximate index can return too few.
const SEARCH = `
  WITH query AS (SELECT tsvector_to_array(to_tsvector('english', $2)) AS words)
  SELECT id, content, source_run_id, created_at, score FROM (
    SELECT memories.*,
      (length(lexemes) - length(ts_delete(lexemes, words)))::float8 / greatest(cardinality(words), 1)
      + CASE WHEN embedding_model = $4 AND vector_dims(embedding) = vector_dims($3::vector)
          THEN greatest(1 - (embedding <=> $3::vector), 0) ELSE 0 END AS score
    FROM memories, query WHERE user_id = $1
  ) AS scored
  WHERE score > 0 ORDER BY score DESC, position DESC LIMIT $5`;

@Injectable()
export class MemorySearch {
  constructor(
    private readonly database: Database,
    private readonly embeddings: Embeddings,
  ) {}

  /** Best first, by meaning and by keywords together. Either alone can find a memory. */
  async search(userId: string, query: string, limit: number): Promise<FoundMemory[]> {
    const embedding = await this.embeddings.tryEmbed(query);
    return this.database.query<FoundMemory>(SEARCH, [
      userId,
      keywordsOf(query),
      embedding?.vector,
      embedding?.model,
      limit,
    ]);
  }
}
