import { Inject, Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { In, Repository } from 'typeorm';
import { Config } from '#config';
import { Database, newestFirst, type Page, type PageRequest, type Queryable } from '#database';
import { notFound } from '#errors';
import { type Embedding, Embeddings } from './embeddings.js';
import { NOTE_DELETIONS, wasDeleted } from './extraction/deleted-memories.js';
import { KEYWORDS_VERSION, keywordsOf } from './keywords/keywords.js';
import { Memory, type MemoryRecord } from './memory.entity.js';

export const MAX_MEMORY_LENGTH = 8000;

// Every change raises the user's memory_version in the same statement, which is what keeps cached searches fresh.
const ADD = `
  WITH changed AS (UPDATE users SET memory_version = memory_version + 1 WHERE id = $1 RETURNING id)
  INSERT INTO memories (user_id, content, content_hash, lexemes, keywords_version, source_run_id, embedding, embedding_model)
  SELECT id, $2, sha256(convert_to($2, 'UTF8')), to_tsvector('english', $3), ${KEYWORDS_VERSION}, $4, $5, $6 FROM changed
  ON CONFLICT (user_id, content_hash) DO UPDATE SET content = memories.content
  RETURNING id, content, source_run_id, created_at`;

const DELETE = `
  WITH changed AS (UPDATE users SET memory_version = memory_version + 1 WHERE id = $1 RETURNING id),
  deleted AS (
    DELETE FROM memories USING changed WHERE user_id = changed.id AND memories.id = ANY($2)
    RETURNING user_id, source_run_id, lexemes
  ),
  noted AS (${NOTE_DELETIONS} WHERE $3)
  SELECT FROM deleted`;

export interface Revision {
  /** Each with the run whose message gave it. */
  add: { content: string; runId: string }[];
  /** Ids. */
  remove: string[];
}

const toRecord = ({ id, content, source_run_id, created_at }: Memory): MemoryRecord => ({
  id,
  content,
  source_run_id,
  created_at,
});

/** A user's long-term memories. */
@Injectable()
export class Memories {
  constructor(
    @Inject(Memory) private readonly memories: Repository<Memory>,
    private readonly database: Database,
    private readonly embeddings: Embeddings,
    private readonly config: Config,
  ) {}

  /** The same text again gives the memory that is already there. */
  async add(userId: string, content: string, sourceRunId?: string): Promise<MemoryRecord> {
    const [embedding] = await this.embeddings.tryEmbed([content]);
    return insert(this.database, userId, content, sourceRunId, embedding);
  }

  /** Makes a revision in one transaction, less the facts that the user has deleted meanwhile. `isWanted` runs first, in the same transaction. */
  async revise(
    userId: string,
    { add, remove }: Revision,
    isWanted: (connection: Queryable) => Promise<boolean>,
  ): Promise<void> {
    const embeddings = await this.embeddings.tryEmbed(add.map(({ content }) => content));
    await this.database.transaction(async (connection) => {
      if (!(await isWanted(connection))) return;
      // A deletion takes this lock too, so it is either seen below or comes after.
      await connection.query('SELECT FROM users WHERE id = $1 FOR NO KEY UPDATE', [userId]);
      const kept = new Set<string>();
      let isWhole = true;
      for (const [index, { content, runId }] of add.entries()) {
        if (await wasDeleted(connection, userId, runId, content)) {
          isWhole = false;
          continue;
        }
        kept.add((await insert(connection, userId, content, runId, embeddings[index])).id);
      }
      const outdated = remove.filter((id) => !kept.has(id));
      if (outdated.length && isWhole) await connection.query(DELETE, [userId, outdated, false]);
    });
  }

  async list(userId: string, page: PageRequest): Promise<Page<MemoryRecord>> {
    const { items, next } = await newestFirst(this.memories, { user_id: userId }, page);
    return { items: items.map(toRecord), next };
  }

  /** Those of these memories that still exist, in the order asked for. */
  async byIds(userId: string, ids: string[]): Promise<MemoryRecord[]> {
    const rows = ids.length ? await this.memories.findBy({ user_id: userId, id: In(ids) }) : [];
    const byId = new Map(rows.map((row) => [row.id, toRecord(row)]));
    return ids.flatMap((id) => byId.get(id) ?? []);
  }

  async delete(userId: string, id: string): Promise<void> {
    const isNoted = this.config.extractsMemories;
    const deleted = isUUID(id, 'loose') ? await this.database.query(DELETE, [userId, [id], isNoted]) : [];
    if (!deleted.length) throw notFound('memory');
  }
}

async function insert(
  connection: Queryable,
  userId: string,
  content: string,
  sourceRunId?: string,
  embedding?: Embedding,
): Promise<MemoryRecord> {
  const values = [userId, content, keywordsOf(content), sourceRunId, embedding?.vector, embedding?.model];
  const [memory] = await connection.query<MemoryRecord>(ADD, values);
  if (!memory) throw notFound('user');
  return memory;
}
