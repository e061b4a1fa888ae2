import type { Response } from 'express';
import type { Page } from '#database';
import { QueryWhole } from './fields.js';

const MAX_LIMIT = 1000;

class CursorQuery {
  @QueryWhole({ min: 0, max: Number.MAX_SAFE_INTEGER, description: 'From the `Link` header of the page before.' })
  cursor?: number;
}

export class PageQuery extends CursorQuery {
  @QueryWhole({ max: MAX_LIMIT, default: 100 }) limit: number = 100;
}

/** For the lists that come whole unless a limit is given. */
export class WholeListQuery extends CursorQuery {
  @QueryWhole({ max: MAX_LIMIT, description: 'Without it the list is whole.' }) limit?: number;
}

/** Links to the next page, if there is one, and gives the items. */
export function sendPage<T>(response: Response, { items, next }: Page<T>): T[] {
  if (next !== undefined) linkToNext(response, items.length, next);
  return items;
}

export function linkToNext(response: Response, limit: number, cursor: number): void {
  response.links({ next: `${encodeURI(response.req.path)}?limit=${limit}&cursor=${cursor}` });
}
