import type { Page } from 'agentcore/client';
import { useCallback, useState } from 'react';
import { type Loaded, useLoad } from './use-load.js';

export const PAGE_SIZE = 50;

export interface Pages<T> extends Loaded<T[]> {
  /** From 1. */
  number: number;
  /** Each is set if there is such a page. */
  showNewer?: () => void;
  showOlder?: () => void;
}

/** One page of a list at a time, so that a list of any length costs the same. A new `loadPage` starts at the first. */
export function usePages<T>(loadPage: (cursor?: string) => Promise<Page<T>>): Pages<T> {
  const [place, setPlace] = useState({ loadPage, cursors: [] as string[] });
  const cursors = place.loadPage === loadPage ? place.cursors : [];
  const cursor = cursors.at(-1);
  const load = useCallback(async () => ({ ...(await loadPage(cursor)), loadPage, cursor }), [loadPage, cursor]);
  const { data, error, reload } = useLoad(load);
  // Another filter's rows must not pass for this one's.
  const page = data?.loadPage === loadPage && data.cursor === cursor ? data : undefined;
  const next = page?.next;
  return {
    data: page?.items,
    error,
    reload,
    number: cursors.length + 1,
    showNewer: cursor ? () => setPlace({ loadPage, cursors: cursors.slice(0, -1) }) : undefined,
    showOlder: next ? () => setPlace({ loadPage, cursors: [...cursors, next] }) : undefined,
  };
}
