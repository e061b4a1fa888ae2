// The statements that add and remove a document's passages. Each keeps the base's counts, and is short.
import type { Queryable } from '#database';
import type { Shelf } from './bases.js';

export interface IndexedPassage {
  /** Its document's title, which is searched with it. */
  heading: string;
  text: string;
  keywords: string;
}

const PASSAGES_PER_STATEMENT = 25;

/** `changed` has the passages' lexemes. It gives the terms that no passage holds any more. */
const keepCounts = (sign: '+' | '-'): string => `
  totals AS (
    UPDATE knowledge_bases SET
      passages = passages ${sign} (SELECT count(*) FROM changed),
      terms = terms ${sign} (SELECT coalesce(sum(length(lexemes)), 0) FROM changed)
    WHERE id = $1
  ), counts AS (
    INSERT INTO knowledge_terms AS known (base_id, term, passages)
    SELECT $1, term, ${sign}count(*) FROM changed, unnest(tsvector_to_array(lexemes)) AS term GROUP BY term
    ON CONFLICT (base_id, term) DO UPDATE SET passages = known.passages + excluded.passages
    RETURNING term, passages
  )
  SELECT count(*)::int AS count, ARRAY(SELECT term FROM counts WHERE passages = 0) AS unused FROM changed`;

const ADD = `
  WITH changed AS (
    INSERT INTO knowledge_passages (base_id, shelf, document, heading, text, lexemes)
    SELECT $6::int, nullif($1::int, $6), $2, heading, text, to_tsvector('english', keywords)
    FROM unnest($3::text[], $4::text[], $5::text[]) AS made (heading, text, keywords)
    RETURNING id, base_id, shelf, lexemes
  ), vectors AS (INSERT INTO knowledge_vectors (id, base_id, shelf) SELECT id, base_id, shelf FROM changed), ${keepCounts('+')}`;

const REMOVE = `
  WITH changed AS (
    DELETE FROM knowledge_passages WHERE base_id = $3 AND id = ANY (ARRAY(
      SELECT id FROM knowledge_passages WHERE base_id = $3 AND document = $2 LIMIT ${PASSAGES_PER_STATEMENT}
    ))
    RETURNING id, lexemes
  ), vectors AS (
    DELETE FROM knowledge_vectors WHERE base_id = $3 AND id = ANY (ARRAY(SELECT id FROM changed))
  ), ${keepCounts('-')}`;

export async function addPassages(
  connection: Queryable,
  { id, partition }: Shelf,
  document: string,
  passages: IndexedPassage[],
): Promise<void> {
  for (let start = 0; start < passages.length; start += PASSAGES_PER_STATEMENT) {
    const batch = passages.slice(start, start + PASSAGES_PER_STATEMENT);
    const columns = (['heading', 'text', 'keywords'] as const).map((key) => batch.map((passage) => passage[key]));
    await connection.query(ADD, [id, document, ...columns, partition]);
  }
}

export async function removePassages(connection: Queryable, { id, partition }: Shelf, document: string): Promise<void> {
  for (;;) {
    const [removed] = await connection.query<{ count: number; unused: string[] }>(REMOVE, [id, document, partition]);
    if (!removed?.count) return;
    await connection.query('DELETE FROM knowledge_terms WHERE base_id = $1 AND term = ANY ($2)', [id, removed.unused]);
  }
}

/** In the document's order. */
export function readPassages(
  connection: Queryable,
  { partition }: Shelf,
  document: string,
): Promise<Omit<IndexedPassage, 'keywords'>[]> {
  const sql = 'SELECT heading, text FROM knowledge_passages WHERE base_id = $1 AND document = $2 ORDER BY id';
  return connection.query(sql, [partition, document]);
}
