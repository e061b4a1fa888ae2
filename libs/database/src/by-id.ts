import DataLoader from 'dataloader';
import type { Queryable } from './database.js';

const MOST_IDS = 200;

/**
 * The UUIDs in `$1`. The subquery hides how many they are. PostgreSQL would otherwise find each call's own plan cheaper
 * than the prepared one, and plan it anew, which takes longer than running it.
 */
export const GIVEN_IDS = '(SELECT $1::uuid[])::uuid[]';

/**
 * Reads rows by their UUID, with one statement for all that are asked for in a turn of the event loop. Nothing is kept,
 * and each read begins after it was asked for. `select` has no WHERE.
 */
export function readerById<Row extends { id: string }>(
  database: Queryable,
  select: string,
): (id: string) => Promise<Row | undefined> {
  const sql = `${select} WHERE id = ANY(${GIVEN_IDS})`;
  const readAll = async (ids: readonly string[]): Promise<(Row | undefined)[]> => {
    const rows = new Map((await database.query<Row>(sql, [ids])).map((row) => [row.id, row]));
    return ids.map((id) => rows.get(id.toLowerCase()));
  };
  const loader = new DataLoader(readAll, {
    cache: false,
    maxBatchSize: MOST_IDS,
    batchScheduleFn: (read) => setImmediate(read),
  });
  return (id) => loader.load(id);
}
