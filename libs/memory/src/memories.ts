import { Inject, Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { In, Repository } from 'typeorm';
import { isStorageFull, withinStorage } from '#auth';
import { Config } from '#config';
import { keywordsOf, notFound } from '#core';
import { Database, newestFirst, type Page, type PageRequest, type Queryable } from '#database';
import { IS_REPLACED } from '#runs';
import { type Embedding, Embeddings } from './embeddings.js';
import { NOTE_DELETIONS, wasDeleted } from './extraction/deleted-memories.js';
import { Memory, type MemoryRecord } from './memory.entity.js';
import { type MemoryReader, storesPrivately } from './reader.js';

export const MAX_MEMORY_LENGTH = 8000;
/** A model that asks for more has misunderstood, so then none goes. */
const MOST_REPLACED_FOR_A_MESSAGE = 3;

// A private memory has a longer hash, so that storing its text tells its user nothing.
// Every change raises the user's memory_version in the same statement, which is what keeps cached searches fresh.
const ADD = `
  WITH changed AS (UPDATE users SET memory_version = memory_version + 1 WHERE id = $1 RETURNING id)
  INSERT INTO memories (user_id, content, content_hash, lexemes, source_run_id, embedding, embedding_model, is_private)
  SELECT id, $2, sha256(convert_to($2, 'UTF8')) || CASE WHEN $7 THEN '\\x01'::bytea ELSE '' END,
    to_tsvector('english', $3), $4, $5, $6, $7 FROM changed
  ON CONFLICT (user_id, content_hash) DO UPDATE SET
    source_run_id = CASE WHEN $4::uuid IS NOT NULL THEN memories.source_run_id END,
    later_run_ids = array_remove(array_remove(memories.later_run_ids, $4) || $4::uuid, NULL)
  RETURNING id, content, source_run_id, created_at`;

const DELETE = `
  WITH changed AS (UPDATE users SET memory_version = memory_version + 1 WHERE id = $1 RETURNING id),
  deleted AS (
    DELETE FROM memories USING changed WHERE user_id = changed.id AND memories.id = ANY($2)
    RETURNING user_id, source_run_id, lexemes
  ),
  noted AS (${NOTE_DELETIONS} WHERE $3)
  SELECT FROM deleted`;

// Not one that was stored by hand, nor one from a later message than that of the run `$3`.
const REPLACEABLE = `
  SELECT id FROM memories WHERE user_id = $1 AND id = ANY($2) AND source_run_id IS NOT NULL AND NOT EXISTS (
    SELECT FROM runs AS source, runs WHERE source.id = source_run_id AND runs.id = $3 AND source.created_at > runs.created_at
  )`;

const GIVEN_ONLY_BY = 'SELECT id FROM memories WHERE user_id = $1 AND source_run_id = ANY($2) AND later_run_ids <@ $2';
const LOCK_USER = 'SELECT FROM users WHERE id = $1 FOR NO KEY UPDATE';

/** The run that gave a memory, and its agent. */
export interface Origin {
  runId: string;
  agent?: string | null;
}

export interface Fact {
  content: string;
  /** The run whose message gave it. */
  runId: string;
  /** The ids of the memories that it makes untrue. */
  replaces: string[];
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

  /** The same text again gives the memory that is already there. With no `origin` it is stored by hand. */
  async add(userId: string, content: string, origin?: Origin): Promise<MemoryRecord> {
    const [embedding] = await this.embeddings.tryEmbed([content]);
    return this.database.transaction((connection) => this.insert(connection, userId, content, origin, embedding));
  }

  /**
   * Stores facts in one transaction, but for those that the user has deleted or edited away meanwhile. `isWanted` runs
   * first, in the same transaction.
   */
  async revise(
    { user_id: userId, agent }: { user_id: string; agent: string | null },
    facts: Fact[],
    isWanted: (connection: Queryable) => Promise<boolean>,
  ): Promise<void> {
    const embeddings = await this.embeddings.tryEmbed(facts.map(({ content }) => content));
    const store = async (connection: Queryable): Promise<void> => {
      if (!(await isWanted(connection))) return;
      // A deletion takes this lock too, so it is either seen below or comes after.
      await connection.query(LOCK_USER, [userId]);
      const stored = new Map<Fact, string>();
      for (const [index, fact] of facts.entries()) {
        const { content, runId } = fact;
        const isReplaced = (await connection.query(`SELECT FROM runs WHERE id = $1 AND ${IS_REPLACED}`, [runId]))
          .length;
        if (isReplaced || (await wasDeleted(connection, userId, runId, content))) continue;
        stored.set(fact, (await this.insert(connection, userId, content, { runId, agent }, embeddings[index])).id);
      }
      if (stored.size === facts.length) await removeOutdated(connection, userId, stored);
    };
    await this.database.transaction(store).catch((error: unknown) => {
      if (!isStorageFull(error)) throw error;
      return this.database.transaction(isWanted);
    });
  }

  /** Deletes the memories that only these runs gave. */
  async forgetRuns(userId: string, runIds: string[]): Promise<void> {
    await this.database.transaction(async (connection) => {
      await connection.query(LOCK_USER, [userId]);
      const ids = idsOf(await connection.query(GIVEN_ONLY_BY, [userId, runIds]));
      if (ids.length) await connection.query(DELETE, [userId, ids, false]);
    });
  }

  async list(reader: MemoryReader, page: PageRequest): Promise<Page<MemoryRecord>> {
    const { items, next } = await newestFirst(this.memories, shownTo(reader), page);
    return { items: items.map(toRecord), next };
  }

  /** Those of these memories that still exist, in the order asked for. */
  async byIds(reader: MemoryReader, ids: string[]): Promise<MemoryRecord[]> {
    const rows = ids.length ? await this.memories.findBy({ ...shownTo(reader), id: In(ids) }) : [];
    const byId = new Map(rows.map((row) => [row.id, toRecord(row)]));
    return ids.flatMap((id) => byId.get(id) ?? []);
  }

  async delete(reader: MemoryReader, id: string): Promise<void> {
    const isShown = isUUID(id, 'loose') && (await this.memories.existsBy({ ...shownTo(reader), id }));
    const deleted = isShown
      ? await this.database.query(DELETE, [reader.userId, [id], this.config.extractsMemories])
      : [];
    if (!deleted.length) throw notFound('memory');
  }

  private async insert(
    connection: Queryable,
    userId: string,
    content: string,
    origin?: Origin,
    embedding?: Embedding,
  ): Promise<MemoryRecord> {
    const isPrivate = storesPrivately(origin?.agent, this.config);
    const values = [
      userId,
      content,
      keywordsOf(content),
      origin?.runId,
      embedding?.vector,
      embedding?.model,
      isPrivate,
    ];
    const add = (): Promise<MemoryRecord[]> => connection.query(ADD, values);
    const [memory] = await withinStorage(connection, userId, this.config.env.STORAGE_MB_PER_USER, add);
    if (!memory) throw notFound('user');
    return memory;
  }
}

function shownTo({ userId, seesPrivate }: MemoryReader): { user_id: string; is_private?: false } {
  return seesPrivate ? { user_id: userId } : { user_id: userId, is_private: false };
}

function idsOf(rows: { id: string }[]): string[] {
  return rows.map(({ id }) => id);
}

/** `stored` has each fact with its memory's id. */
async function removeOutdated(connection: Queryable, userId: string, stored: Map<Fact, string>): Promise<void> {
  const kept = new Set(stored.values());
  const facts = [...stored.keys()].filter(({ replaces }) => replaces.length);
  for (const runId of new Set(facts.map((fact) => fact.runId))) {
    const named = facts.flatMap((fact) => (fact.runId === runId ? fact.replaces : [])).filter((id) => !kept.has(id));
    const ids = idsOf(await connection.query(REPLACEABLE, [userId, named, runId]));
    if (ids.length && ids.length <= MOST_REPLACED_FOR_A_MESSAGE) await connection.query(DELETE, [userId, ids, false]);
  }
}
