import { Injectable } from '@nestjs/common';
import { toSql } from 'pgvector';
import { Database } from '#database';
import { Embedder } from '#llm';
import { Backfill, type PendingText } from '#memory';
import { Log } from '#telemetry';
import { sketchOf } from './sketch.js';

const CONTENT = `(
  SELECT heading || E'\\n\\n' || text FROM knowledge_passages AS passage
  WHERE passage.id = knowledge_vectors.id AND passage.base_id = knowledge_vectors.base_id
) AS content`;

// A locked row is being deleted. Waiting for it could deadlock.
const STORE = `
  UPDATE knowledge_vectors AS stored
  SET embedding = made.embedding::vector, sketch = made.sketch::vector, embedding_model = $4, embed_after = NULL, embed_failures = 0
  FROM unnest($1::bigint[], $2::text[], $3::text[]) AS made (id, embedding, sketch)
  WHERE stored.id = made.id
    AND stored.id = ANY (ARRAY(SELECT id FROM knowledge_vectors WHERE id = ANY ($1) FOR NO KEY UPDATE SKIP LOCKED))`;

/** Each costs a search of the index. */
const VECTORS_PER_STATEMENT = 8;

@Injectable()
export class PassageBackfill extends Backfill<PendingText> {
  protected readonly table = { name: 'knowledge_vectors', columns: `id, ${CONTENT}`, noun: 'passage' };

  constructor(database: Database, embedder: Embedder, log: Log) {
    super(database, embedder, log);
  }

  protected async store(batch: PendingText[], vectors: number[][]): Promise<void> {
    for (let start = 0; start < batch.length; start += VECTORS_PER_STATEMENT) {
      const ids = batch.slice(start, start + VECTORS_PER_STATEMENT).map(({ id }) => id);
      const made = vectors.slice(start, start + VECTORS_PER_STATEMENT);
      const columns = [made, made.map(sketchOf)].map((column) => column.map((vector) => toSql(vector) as string));
      await this.database.queryUnprepared(STORE, [ids, ...columns, this.embedder.model]);
    }
  }
}
