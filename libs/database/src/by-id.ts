import DataLoader from 'dataloader';
import type { Queryable } from './database.js';

const MOST_IDS = 200;

/**
 * Reads rows by their UUID, with one statement for all that are asked for in a turn of the event loop. Nothing is kept,
 * and each read begins after it was asked for. `sql` takes the ids as `$1`.
 */
export function readerById<Row extends { id: string }>(
  database: Queryable,
  sql: string,
): (id: string) => Promise<Row | undefined> {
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
