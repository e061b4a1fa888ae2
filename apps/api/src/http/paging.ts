import type { Response } from 'express';
import type { Page } from '#database';
import { basePathOf } from './base-path.js';
import { QueryWhole } from './fields.js';

const MAX_LIMIT = 1000;

class CursorQuery {
  @QueryWhole({ min: 0, max: Number.MAX_SAFE_INTEGER, description: 'From the `Link` header of the page before.' })
  cursor?: number;
}

export class PageQuery extends CursorQuery {
  @QueryWhole({ max: MAX_LIMIT, default: 100 }) limit: number = 100;
}

export class LimitQuery {
  @QueryWhole({ max: MAX_LIMIT, default: 100 }) limit: number = 100;
}

/** For the lists that come whole unless a limit is given. */
export class WholeListQuery extends CursorQuery {
  @QueryWhole({ max: MAX_LIMIT, description: 'Without it the list is whole.' }) limit?: number;
}

/** A page of a list that is in memory. */
export function sliceOf<T>(all: readonly T[], { cursor = 0, limit = Infinity }: WholeListQuery): Page<T> {
  const end = cursor + limit;
  return { items: all.slice(cursor, end), next: end < all.length ? end : undefined };
}

/** Links to the next page, if there is one, and gives the items. */
export function sendPage<T>(response: Response, { items, next }: Page<T, number | string>): T[] {
  if (next !== undefined) linkToNext(response, items.length, next);
  return items;
}

/** The link keeps the request's filters. */
export function linkToNext(response: Response, limit: number, cursor: number | string): void {
  const { searchParams } = new URL(response.req.url, 'http://localhost');
  searchParams.set('limit', String(limit));
  searchParams.set('cursor', String(cursor));
  response.links({ next: `${basePathOf(response)}${encodeURI(response.req.path)}?${searchParams.toString()}` });
}
