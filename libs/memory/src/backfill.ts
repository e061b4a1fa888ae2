import { withDeadline } from '#core';
import type { Database } from '#database';
import type { Embedder } from '#llm';
import type { Log } from '#telemetry';
import { shorterStartOf } from './shorter-start.js';

const BATCH = 64;
const TIMEOUT_SECONDS = 30;

/** Leases a batch of a table's rows that lack a vector of the model `$1`. */
function claimSql(table: string): string {
  // "Any other model" is asked for as two ranges of the index, so finding nothing reads next to nothing.
  const otherModels = (side: '<' | '>'): string => `
    SELECT id FROM ${table}
    WHERE coalesce(embedding_model, '') ${side} $1 AND (embed_after IS NULL OR embed_after <= now())
    ORDER BY coalesce(embedding_model, '') LIMIT ${BATCH} FOR NO KEY UPDATE SKIP LOCKED`;
  return `
    WITH below AS (${otherModels('<')}), above AS (${otherModels('>')})
    UPDATE ${table} SET embed_after = now() + interval '45 seconds'
    WHERE id = ANY (ARRAY(TABLE below UNION ALL TABLE above LIMIT ${BATCH}))`;
}

function releaseSql(table: string): string {
  return `
    UPDATE ${table} SET embed_after = NULL
    WHERE id = ANY (ARRAY(SELECT id FROM ${table} WHERE id = ANY ($1) FOR NO KEY UPDATE SKIP LOCKED))`;
}

function postponeSql(table: string): string {
  return `
    UPDATE ${table}
    SET embed_failures = least(embed_failures + 1, 7), embed_after = now() + interval '30 seconds' * 2 ^ embed_failures
    WHERE id = $1`;
}

export interface PendingText {
  id: string;
  content: string;
}

export interface EmbeddedTable {
  /** It has the columns `id`, `embedding_model`, `embed_after` and `embed_failures`. */
  name: string;
  /** What to select of a row that is to be embedded. */
  columns: string;
  /** What a row is, for the log. */
  noun: string;
}

/** Makes a table's vectors that are missing or of another model. Workers lease their batches, so each gets its own. */
export abstract class Backfill<Pending extends PendingText> {
  protected abstract readonly table: EmbeddedTable;

  constructor(
    protected readonly database: Database,
    protected readonly embedder: Embedder,
    private readonly log: Log,
  ) {}

  protected abstract store(batch: Pending[], vectors: number[][]): Promise<void>;

  /** Goes on until none is due. Rejects if the embedding service is down. */
  async catchUp(signal: AbortSignal): Promise<void> {
    const { name, columns } = this.table;
    while (this.embedder.model && !signal.aborted) {
      const batch = await this.database.query<Pending>(`${claimSql(name)} RETURNING ${columns}`, [this.embedder.model]);
      if (!batch.length) return;
      try {
        await this.fill(batch, signal);
      } catch (error) {
        await this.database.query(releaseSql(name), [batch.map(({ id }) => id)]);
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
    await this.store(batch, vectors);
  }

  private async narrowDown(batch: Pending[], error: unknown, signal: AbortSignal): Promise<void> {
    const [first, second] = batch;
    if (first && !second) {
      const start = shorterStartOf(first.content);
      if (start) return this.fill([{ ...first, content: start }], signal);
      const { name, noun } = this.table;
      this.log.warn(`A ${noun} could not be embedded, and will be tried again later`, {
        [`${noun}_id`]: first.id,
        error,
      });
      await this.database.query(postponeSql(name), [first.id]);
      return;
    }
    const half = Math.ceil(batch.length / 2);
    await this.fill(batch.slice(0, half), signal);
    await this.fill(batch.slice(half), signal);
  }

  private embed(texts: string[], signal: AbortSignal): Promise<number[][]> {
    return this.embedder.embed(texts, withDeadline(signal, TIMEOUT_SECONDS));
  }
}
