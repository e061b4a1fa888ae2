import { type FindManyOptions, type FindOptionsWhere, LessThan, type Repository } from 'typeorm';

export interface PageRequest<Cursor = number> {
  limit: number;
  /** The position of the last item of the page before. */
  cursor?: Cursor;
}

export interface Page<T, Cursor = number> {
  items: T[];
  /** The cursor of the next page, if there is one. */
  next?: Cursor;
}

/** Makes a page from up to `limit + 1` rows; the extra one shows that there is more. */
export function pageOf<T, Cursor>(rows: T[], limit: number, cursorOf: (row: T) => Cursor): Page<T, Cursor> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next: rows.length > limit && last ? cursorOf(last) : undefined };
}

/** A page of rows, by their `position`. */
export async function newestFirst<Row extends { position: string }>(
  rows: Repository<Row>,
  where: FindOptionsWhere<Row>,
  { limit, cursor = Number.MAX_SAFE_INTEGER }: PageRequest,
): Promise<Page<Row>> {
  const options = {
    where: { ...where, position: LessThan(String(cursor)) },
    order: { position: 'DESC' },
    take: limit + 1,
  };
  return pageOf(await rows.find(options as FindManyOptions<Row>), limit, ({ position }) => Number(position));
}
