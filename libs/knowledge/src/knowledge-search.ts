import { Injectable } from '@nestjs/common';
import { Semaphore } from '#core';
import { Database, type Queryable } from '#database';
import { Embeddings, type QueryEmbedding } from '#memory';
import { type BaseKey, Bases, passagesOf, type Shelf } from './bases.js';
import { KeywordQuery } from './keyword-query.js';
import { MAX_PASSAGES_FOUND } from './limits.js';
import { NEIGHBOURS, outdateResized, searchVectors } from './vector-query.js';

export interface FoundPassage {
  document_id: string;
  title: string;
  url: string | null;
  text: string;
  score: number;
}

type Scores = ReadonlyMap<string, number>;

/** Even with memory's five, they leave some of the pool for everything else. */
const SEARCHES_AT_ONCE = 3;

// Under a LIMIT the planner would sooner scan the table, hoping to be done early. And deleted rows use up a search's
// candidates until they are vacuumed, so it has to go on until it has enough live ones, which pgvector can from 0.8.
const USE_INDEXES = `SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true),
  set_config('hnsw.ef_search', '${NEIGHBOURS}', true), (
    SELECT set_config('hnsw.iterative_scan', 'relaxed_order', true) FROM pg_extension
    WHERE extname = 'vector' AND string_to_array(extversion, '.')::int[] >= '{0,8}'
  )`;

@Injectable()
export class KnowledgeSearch {
  private readonly slots = new Semaphore({ inAll: SEARCHES_AT_ONCE, forOneUser: 2 });

  constructor(
    private readonly database: Database,
    private readonly bases: Bases,
    private readonly embeddings: Embeddings,
  ) {}

  /** Best first, by keywords and by meaning together. Either alone can find a passage. */
  async search(
    userId: string,
    base: BaseKey,
    query: string,
    limit: number,
    signal?: AbortSignal,
  ): Promise<FoundPassage[]> {
    const shelf = await this.bases.find(base);
    if (!shelf) return [];
    const embedding = await this.embeddings.tryEmbedQuery(query);
    const search = (connection: Queryable): Promise<Found> => searchIn(connection, shelf, { query, embedding, limit });
    const { passages, isResized } = await this.slots.take(userId, () => this.database.transaction(search), signal);
    if (embedding && isResized) await outdateResized(this.database, shelf, embedding);
    return passages;
  }
}

interface Found {
  passages: FoundPassage[];
  isResized?: boolean;
}

async function searchIn(
  connection: Queryable,
  shelf: Shelf,
  { query, embedding, limit }: { query: string; embedding?: QueryEmbedding; limit: number },
): Promise<Found> {
  // One snapshot, so that a document which is replaced meanwhile is still found.
  await connection.query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ');
  await connection.query(USE_INDEXES);
  const keywords = await KeywordQuery.of(connection, shelf, query);
  await keywords.search();
  const scores = best(keywords.scores, MAX_PASSAGES_FOUND);

  const meanings = embedding && (await searchVectors(connection, shelf, embedding, [...scores.keys()]));
  const near = best(meanings?.scores ?? new Map(), Infinity);
  await keywords.scoreAlso([...near.keys()]);
  for (const [id, meaning] of near) scores.set(id, meaning + (keywords.scores.get(id) ?? 0));

  return { passages: await read(connection, shelf, best(scores, limit)), isResized: meanings?.isResized };
}

/** Of those above 0. Among equals, the one that was stored first. */
function best(scores: Scores, count: number): Map<string, number> {
  const sorted = [...scores].filter(([, score]) => score > 0).sort(([a, x], [b, y]) => y - x || Number(a) - Number(b));
  return new Map(sorted.slice(0, count));
}

function read(connection: Queryable, shelf: Shelf, scores: Scores): Promise<FoundPassage[]> {
  return connection.query<FoundPassage>(
    `SELECT document_id, title, url, text, score
     FROM unnest($1::bigint[], $2::float8[]) WITH ORDINALITY AS ranked (id, score, place), LATERAL (
       SELECT documents.id AS document_id, title, url, text
       FROM ${passagesOf(shelf.partition)} AS passage JOIN knowledge_documents AS documents ON position = document
       WHERE passage.id = ranked.id LIMIT 1
     ) AS found ORDER BY place`,
    [[...scores.keys()], [...scores.values()]],
  );
}
