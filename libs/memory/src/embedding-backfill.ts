import { Injectable } from '@nestjs/common';
import { toSql } from 'pgvector';
import { Database } from '#database';
import { Embedder } from '#llm';
import { Log } from '#telemetry';
import { shorterStartOf } from './shorter-start.js';

const BATCH = 64;
const TIMEOUT_MS = 30_000;

// "Any other model" is asked for as two ranges of the index, so finding nothing reads next to nothing.
const otherModels = (side: '<' | '>'): string => `
  SELECT id FROM memories
  WHERE coalesce(embedding_model, '') ${side} $1 AND (embed_after IS NULL OR embed_after <= now())
  ORDER BY coalesce(embedding_model, '') LIMIT ${BATCH} FOR NO KEY UPDATE SKIP LOCKED`;

const CLAIM = `
  WITH below AS (${otherModels('<')}), above AS (${otherModels('>')})
  UPDATE memories SET embed_after = now() + interval '45 seconds'
  WHERE id = ANY (ARRAY(TABLE below UNION ALL TABLE above LIMIT ${BATCH}))
  RETURNING id, user_id, content`;

// Users are locked first, as in every write of a memory, and in order, so that two workers can't deadlock.
const STORE = `
  WITH owners AS (SELECT id FROM users WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE),
  changed AS (UPDATE users SET memory_version = memory_version + 1 FROM owners WHERE users.id = owners.id RETURNING users.id)
  UPDATE memories SET embedding = made.vector::vector, embedding_model = $4, embed_after = NULL, embed_failures = 0
  FROM unnest($2::uuid[], $3::text[]) AS made (id, vector)
  WHERE memories.id = made.id AND user_id = ANY (ARRAY(TABLE changed))`;

const RELEASE = `
  UPDATE memories SET embed_after = NULL
  WHERE id = ANY (ARRAY(SELECT id FROM memories WHERE id = ANY ($1) FOR NO KEY UPDATE SKIP LOCKED))`;

const POSTPONE = `
  UPDATE memories SET embed_failures = least(embed_failures + 1, 7), embed_after = now() + interval '30 seconds' * 2 ^ embed_failures
  WHERE user_id = $1 AND id = $2`;

interface Pending {
  id: string;
  user_id: string;
  content: string;
}

/** Makes the vectors that are missing or of another model. Workers lease their batches, so each gets its own. */
@Injectable()
export class EmbeddingBackfill {
  constructor(
    private readonly database: Database,
    private readonly embedder: Embedder,
    private readonly log: Log,
  ) {}

  /** Goes on until none is due. Rejects if the embedding service is down. */
  async catchUp(signal: AbortSignal): Promise<void> {
    while (this.embedder.model && !signal.aborted) {
      const batch = await this.database.query<Pending>(CLAIM, [this.embedder.model]);
      if (!batch.length) return;
      try {
        await this.fill(batch, signal);
      } catch (error) {
        await this.database.query(RELEASE, [batch.map(({ id }) => id)]);
        throw error;
      }
    }
  }

  private async fill(batch: Pending[], signal: AbortSignal): Promise<void> {
    let vectors: number[][];
    try {
      vectors = await this.embed(
        batch.map(({ content }) => content),
        signal,
      );
    } catch (error) {
      // If the service can't embed this either, it is down. If it can, the fault is in the batch.
      await this.embed(['ping'], signal);
      return this.narrowDown(batch, error, signal);
    }
    await this.database.query(STORE, [
      batch.map(({ user_id }) => user_id),
      batch.map(({ id }) => id),
      vectors.map((vector) => toSql(vector) as string),
      this.embedder.model,
    ]);
  }

  private async narrowDown(batch: Pending[], error: unknown, signal: AbortSignal): Promise<void> {
    const [first, second] = batch;
    if (first && !second) {
      const start = shorterStartOf(first.content);
      if (start) return this.fill([{ ...first, content: start }], signal);
      this.log.warn('A memory could not be embedded, and will be tried again later', { memory_id: first.id, error });
      await this.database.query(POSTPONE, [first.user_id, first.id]);
      return;
    }
    const half = Math.ceil(batch.length / 2);
    await this.fill(batch.slice(0, half), signal);
    await this.fill(batch.slice(half), signal);
  }

  // Not AbortSignal.timeout: on Node 20 one that only AbortSignal.any refers to can be collected before it fires.
  private async embed(texts: string[], signal: AbortSignal): Promise<number[][]> {
    const overdue = new AbortController();
    const timer = setTimeout(() => overdue.abort(new Error('The embedding service took too long.')), TIMEOUT_MS);
    try {
      return await this.embedder.embed(texts, AbortSignal.any([signal, overdue.signal]));
    } finally {
      clearTimeout(timer);
    }
  }
}
