import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { KEYWORDS_VERSION, keywordsOf, notFound, Semaphore, type SlicedWork, Slices } from '#core';
import { Database, type Page, pageOf, type PageRequest, type Queryable } from '#database';
import { type BaseKey, Bases, type Shelf } from './bases.js';
import { addPassages, type IndexedPassage, readPassages, removePassages } from './passage-index.js';

export interface NewDocument {
  title: string;
  url: string | null;
  markdown: string;
  passages: string[];
}

export interface KnowledgeDocument {
  id: string;
  title: string;
  url: string | null;
  /** A hash of what it was made from. */
  version: string;
  passages: number;
  updated_at: Date;
}

export type StoredVersion = Pick<KnowledgeDocument, 'id' | 'version'> & { is_synced: boolean };

type Row = KnowledgeDocument & { position: string };

const COLUMNS = 'position, id, title, url, version, passages, updated_at';
const FIND = `SELECT ${COLUMNS} FROM knowledge_documents WHERE base_id = $1 AND id = $2`;
const LIST = `SELECT ${COLUMNS} FROM knowledge_documents WHERE base_id = $1 AND position < $2 ORDER BY position DESC LIMIT $3`;
const IDS = 'SELECT id FROM knowledge_documents WHERE base_id = $1 ORDER BY position';
const READ_WHOLE = `
  SELECT $3::text AS base, id, title, url, markdown AS text, updated_at FROM knowledge_documents WHERE base_id = $1 AND id = $2`;
const DELETE = 'DELETE FROM knowledge_documents WHERE base_id = $1 AND id = $2 RETURNING position';
const UPSERT = `
  INSERT INTO knowledge_documents (base_id, id, title, url, version, passages, is_synced, markdown)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
  ON CONFLICT (base_id, id) DO UPDATE
  SET title = $3, url = $4, version = $5, passages = $6, is_synced = $7, markdown = $8, updated_at = now()
  RETURNING ${COLUMNS}`;
const COMPLETE = `
  UPDATE knowledge_documents SET markdown = $2, passages = $3 WHERE position = $1 AND markdown IS NULL RETURNING id`;

/** Raise it when the same file would give other passages, so that a sync reads every file again. */
const READING_VERSION = 2;

export function versionOf(source: string | Buffer): string {
  return createHash('sha256')
    .update(`${KEYWORDS_VERSION} ${READING_VERSION} `)
    .update(source)
    .digest('hex')
    .slice(0, 32);
}

/** A base's documents. Each changes in one transaction, so a search finds all of the old text or all of the new. */
@Injectable()
export class Documents {
  /** Or else they would wait for the base's row, each holding a connection. */
  private readonly writes = new Semaphore({ inAll: 2, forOneUser: 1 });

  constructor(
    private readonly database: Database,
    private readonly bases: Bases,
  ) {}

  /** A document that is stored in this version already is left alone, and so keeps its vectors. Only a sync gives a version. */
  async put(base: BaseKey, id: string, document: NewDocument, syncedVersion?: string): Promise<KnowledgeDocument> {
    const { title, url, markdown } = document;
    const version = syncedVersion ?? versionOf(JSON.stringify([title, url, markdown]));
    const shelf = await this.bases.open(base);
    return this.writes.take(String(shelf.id), async () => {
      const [stored] = await this.database.query<Row>(FIND, [shelf.id, id]);
      if (stored && stored.version === version) return shown(stored);
      const passages = await indexed(base.name, document);
      return this.change(shelf, async (connection) => {
        const [row] = (await connection.query<Row>(UPSERT, [
          shelf.id,
          id,
          title,
          url,
          version,
          passages.length,
          syncedVersion !== undefined,
          markdown,
        ])) as [Row];
        await replacePassages(connection, shelf, row.position, passages);
        return shown(row);
      });
    });
  }

  /** Gives an older release's document its Markdown and new passages, unless it has been put again meanwhile. */
  complete(base: string, shelf: Shelf, position: string, document: Omit<NewDocument, 'url'>): Promise<void> {
    return this.writes.take(String(shelf.id), async () => {
      const passages = await indexed(base, document);
      await this.change(shelf, async (connection) => {
        const [row] = await connection.query(COMPLETE, [position, document.markdown, passages.length]);
        if (row) await replacePassages(connection, shelf, position, passages);
      });
    });
  }

  async delete(base: BaseKey, id: string): Promise<void> {
    const shelf = await this.bases.find(base);
    if (!shelf || !(await this.remove(shelf, id))) throw notFound('document');
  }

  async deleteOfTenant(tenant: string): Promise<void> {
    for (const shelf of await this.bases.ofTenant(tenant)) {
      for (const id of await this.database.ids(IDS, [shelf.id])) await this.remove(shelf, id);
      await this.database.query('DELETE FROM knowledge_bases WHERE id = $1', [shelf.id]);
    }
  }

  /** Each with its text, read as it is asked for. */
  async *ofTenant(tenant: string): AsyncGenerator<object> {
    for (const shelf of await this.bases.ofTenant(tenant)) {
      for (const id of await this.database.ids(IDS, [shelf.id]))
        yield* await this.database.query<object>(READ_WHOLE, [shelf.id, id, shelf.name]);
    }
  }

  async find(base: BaseKey, id: string): Promise<KnowledgeDocument | undefined> {
    const [row] = await this.database.query<Row>(FIND, [(await this.bases.find(base))?.id, id]);
    return row && shown(row);
  }

  /** What a sync compares its folder with. */
  async versions(base: BaseKey): Promise<StoredVersion[]> {
    const sql = 'SELECT id, version, is_synced FROM knowledge_documents WHERE base_id = $1';
    return this.database.query(sql, [(await this.bases.find(base))?.id]);
  }

  /** Lets a later sync delete these. */
  async markSynced(base: BaseKey, ids: string[]): Promise<void> {
    const sql = 'UPDATE knowledge_documents SET is_synced = true WHERE base_id = $1 AND id = ANY($2) AND NOT is_synced';
    await this.database.query(sql, [(await this.bases.find(base))?.id, ids]);
  }

  /** Newest first. */
  async list(
    base: BaseKey,
    { limit, cursor = Number.MAX_SAFE_INTEGER }: PageRequest,
  ): Promise<Page<KnowledgeDocument>> {
    const rows = await this.database.query<Row>(LIST, [(await this.bases.find(base))?.id, cursor, limit + 1]);
    const { items, next } = pageOf(rows, limit, ({ position }) => Number(position));
    return { items: items.map(shown), next };
  }

  private remove(shelf: Shelf, id: string): Promise<boolean> {
    const remove = async (connection: Queryable): Promise<boolean> => {
      const [row] = await connection.query<Row>(DELETE, [shelf.id, id]);
      if (row) await removePassages(connection, shelf, row.position);
      return Boolean(row);
    };
    return this.writes.take(String(shelf.id), () => this.change(shelf, remove));
  }

  private change<T>(shelf: Shelf, work: (connection: Queryable) => Promise<T>): Promise<T> {
    return this.database.transaction(async (connection) => {
      // A plan that was made while the base was small would otherwise read all of it for each document.
      await connection.query('SET LOCAL enable_seqscan = off');
      await connection.query('SELECT FROM knowledge_bases WHERE id = $1 FOR NO KEY UPDATE', [shelf.id]);
      return work(connection);
    });
  }
}

function indexed(base: string, { title, passages }: Omit<NewDocument, 'url'>): Promise<IndexedPassage[]> {
  function* index(): SlicedWork<IndexedPassage[]> {
    const done: IndexedPassage[] = [];
    for (const text of passages) {
      done.push({ heading: title, text, keywords: keywordsOf(`${title}\n${text}`) });
      yield;
    }
    return done;
  }
  return new Slices(base, new AbortController().signal).run(index());
}

/** Passages that would come out the same stay, and keep their vectors. */
async function replacePassages(
  connection: Queryable,
  shelf: Shelf,
  position: string,
  passages: IndexedPassage[],
): Promise<void> {
  const texts = (some: Omit<IndexedPassage, 'keywords'>[]): string[] =>
    some.flatMap(({ heading, text }) => [heading, text]);
  if (isDeepStrictEqual(texts(await readPassages(connection, shelf, position)), texts(passages))) return;
  await removePassages(connection, shelf, position);
  await addPassages(connection, shelf, position, passages);
}

function shown({ id, title, url, version, passages, updated_at }: Row): KnowledgeDocument {
  return { id, title, url, version, passages, updated_at };
}
