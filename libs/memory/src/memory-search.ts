import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { KEYWORDS_VERSION, Semaphore } from '#core';
import { Database } from '#database';
import { Cache } from '#platform';
import { Embeddings } from './embeddings.js';
import type { FoundMemory } from './memory.entity.js';
import { MemoryScan } from './memory-scan.js';
import { rank, type Ranked } from './ranking.js';
import type { MemoryReader } from './reader.js';

export const MAX_SEARCH_RESULTS = 100;

/** Half of the pool, so that slow searches leave connections for everything else. */
const SEARCHES_AT_ONCE = 5;

const VERSION = 'SELECT memory_version AS version FROM users WHERE id = $1';

const FETCH = `
  SELECT id, content, source_run_id, created_at, score
  FROM unnest($2::bigint[], $3::float8[]) WITH ORDINALITY AS ranked (position, score, place),
    LATERAL (SELECT id, content, source_run_id, created_at FROM memories WHERE user_id = $1 AND position = ranked.position LIMIT 1) AS memory
  ORDER BY place`;

/** Holds no memory's text, so a deleted one leaves nothing behind in the cache. */
interface Entry {
  version: number;
  keywordsVersion: number;
  model: string | null;
  ranked: Ranked[];
}

@Injectable()
export class MemorySearch {
  private readonly slots = new Semaphore({ inAll: SEARCHES_AT_ONCE, forOneUser: 2 });

  constructor(
    private readonly database: Database,
    private readonly scan: MemoryScan,
    private readonly embeddings: Embeddings,
    private readonly cache: Cache,
    private readonly config: Config,
  ) {}

  /** Best first, by meaning and by keywords together. Either alone can find a memory. */
  async search(reader: MemoryReader, query: string, limit: number, signal?: AbortSignal): Promise<FoundMemory[]> {
    const { userId } = reader;
    const best = (await this.ranking(reader, query, signal)).slice(0, limit);
    if (!best.length) return [];
    const values = [userId, best.map(({ position }) => position), best.map(({ score }) => score)];
    return this.slots.take(userId, () => this.database.query<FoundMemory>(FETCH, values), signal);
  }

  private async ranking(reader: MemoryReader, query: string, signal?: AbortSignal): Promise<Ranked[]> {
    const { userId, seesPrivate } = reader;
    const key = `memory:${userId}:${seesPrivate ? 'all' : 'public'}:${createHash('sha256').update(query).digest('hex').slice(0, 16)}`;
    const { model } = this.embeddings;
    // The version is read before the memories, so a write in between outdates the entry that is made here.
    const [[user], entry] = await Promise.all([
      this.database.query<{ version: number }>(VERSION, [userId]),
      this.cache.get<Entry>(key),
    ]);
    if (!user?.version) return [];
    const isFresh =
      entry?.version === user.version && entry.keywordsVersion === KEYWORDS_VERSION && entry.model === model;
    if (isFresh) return entry.ranked;

    const embedding = await this.embeddings.tryEmbedQuery(query);
    const compared = await this.slots.take(userId, () => this.scan.compare(reader, query, embedding), signal);
    const ranked = rank(compared).slice(0, MAX_SEARCH_RESULTS);
    if (ranked.length && (embedding || !model)) {
      const fresh: Entry = { version: user.version, keywordsVersion: KEYWORDS_VERSION, model, ranked };
      void this.cache.set(key, fresh, this.config.env.CACHE_TTL_SECONDS);
    }
    return ranked;
  }
}
