import { type FindManyOptions, LessThan, type Repository } from 'typeorm';

export interface PageRequest {
  limit: number;
  /** The position of the last item of the page before. */
  cursor?: number;
}

export interface Page<T> {
  items: T[];
  /** The cursor of the next page, if there is one. */
  next?: number;
}

/** Makes a page from up to `limit + 1` rows; the extra one shows that there is more. */
export function pageOf<T>(rows: T[], limit: number, positionOf: (row: T) => number | string): Page<T> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next: rows.length > limit && last ? Number(positionOf(last)) : undefined };
}

/** A page of a user's rows, by their `position`. */
export async function newestFirst<Row extends { user_id: string; position: string }>(
  rows: Repository<Row>,
  userId: string,
  { limit, cursor = Number.MAX_SAFE_INTEGER }: PageRequest,
): Promise<Page<Row>> {
  const options = {
    where: { user_id: userId, position: LessThan(String(cursor)) },
    order: { position: 'DESC' },
    take: limit + 1,
  };
  return pageOf(await rows.find(options as FindManyOptions<Row>), limit, ({ position }) => position);
}
