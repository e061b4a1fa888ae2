import { Injectable } from '@nestjs/common';
import { toSql } from 'pgvector';
import { Database } from '#database';
import { Embedder } from '#llm';
import { Log } from '#telemetry';
import { Backfill, type PendingText } from './backfill.js';

// Users are locked first, as in every write of a memory, and in order, so that two workers can't deadlock.
const STORE = `
  WITH owners AS (SELECT id FROM users WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE),
  changed AS (UPDATE users SET memory_version = memory_version + 1 FROM owners WHERE users.id = owners.id RETURNING users.id)
  UPDATE memories SET embedding = made.vector::vector, embedding_model = $4, embed_after = NULL, embed_failures = 0
  FROM unnest($2::uuid[], $3::text[]) AS made (id, vector)
  WHERE memories.id = made.id AND user_id = ANY (ARRAY(TABLE changed))`;

interface Pending extends PendingText {
  user_id: string;
}

@Injectable()
export class EmbeddingBackfill extends Backfill<Pending> {
  protected readonly table = { name: 'memories', columns: 'id, user_id, content', noun: 'memory' };

  constructor(database: Database, embedder: Embedder, log: Log) {
    super(database, embedder, log);
  }

  protected async store(batch: Pending[], vectors: number[][]): Promise<void> {
    await this.database.query(STORE, [
      batch.map(({ user_id }) => user_id),
      batch.map(({ id }) => id),
      vectors.map((vector) => toSql(vector) as string),
      this.embedder.model,
    ]);
  }
}
