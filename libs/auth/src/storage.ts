import { Refusal } from '#core';
import type { Queryable } from '#database';

const MB = 1024 * 1024;
/** Or else a user could store any number of tiny things. */
const LEAST_BYTES_EACH = 1024;

const VISITORS_MB = 5;

const LOCK = 'SELECT role, is_visitor FROM users WHERE id = $1 FOR NO KEY UPDATE';

// A packed document may hold more text than it has bytes.
const IF_OVER = `
  SELECT FROM (
    SELECT greatest(size, octet_length(text)) AS bytes FROM files WHERE user_id = $1
    UNION ALL
    SELECT octet_length(content) FROM memories WHERE user_id = $1
  ) AS stored HAVING sum(greatest(bytes, ${LEAST_BYTES_EACH})) > $2::float8`;

/** Adds files or memories, and throws if that takes an end user past their limit. `connection` is in a transaction. */
export async function withinStorage<T>(
  connection: Queryable,
  userId: string,
  usualMb: number,
  add: () => Promise<T>,
): Promise<T> {
  const [user] = await connection.query<{ role: string; is_visitor: boolean }>(LOCK, [userId]);
  const limitMb = user?.is_visitor ? Math.min(usualMb, VISITORS_MB) : usualMb;
  const added = await add();
  if (user?.role !== 'end_user' || !(await connection.query(IF_OVER, [userId, limitMb * MB])).length) return added;
  const message = `Your files and memories may take ${limitMb} MB together (${limitMb < usualMb ? 'until you sign in' : 'STORAGE_MB_PER_USER'}). Delete some first.`;
  throw new Refusal('too_large', 'storage_full', message);
}

export function isStorageFull(error: unknown): boolean {
  return error instanceof Refusal && error.code === 'storage_full';
}
