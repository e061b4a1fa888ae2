import type { Page } from 'agentcore/client';
import { useCallback, useEffect } from 'react';
import { useEntryState } from '../routing/use-entry-state.js';
import { type Loaded, useLoad } from './use-load.js';

export const PAGE_SIZE = 50;

export interface Pages<T> extends Loaded<T[]> {
  /** From 1. */
  number: number;
  /** Each is set if there is such a page. */
  showNewer?: () => void;
  showOlder?: () => void;
}

/**
 * One page of a list at a time, so that a list of any length costs the same. Back and a reload return to it, and
 * another address starts at the first, so a list's filters belong in the address.
 */
export function usePages<T>(loadPage: (cursor?: string) => Promise<Page<T>>): Pages<T> {
  const [trail = '[]', setTrail] = useEntryState('cursors');
  const cursors = JSON.parse(trail) as string[];
  const cursor = cursors.at(-1);
  const trailBefore = JSON.stringify(cursors.slice(0, -1));
  const load = useCallback(async () => ({ ...(await loadPage(cursor)), loadPage, cursor }), [loadPage, cursor]);
  const { data, error, reload } = useLoad(load);
  // Another filter's rows must not pass for this one's.
  const page = data?.loadPage === loadPage && data.cursor === cursor ? data : undefined;
  // A later page whose last row has gone gives way to the one before it.
  const isEmptied = cursor !== undefined && page?.items.length === 0;
  useEffect(() => void (isEmptied && setTrail(trailBefore)), [isEmptied, setTrail, trailBefore]);
  const next = page?.next;
  return {
    data: isEmptied ? undefined : page?.items,
    error,
    reload,
    number: cursors.length + 1,
    showNewer: cursor ? () => setTrail(trailBefore) : undefined,
    showOlder: next ? () => setTrail(JSON.stringify([...cursors, next])) : undefined,
  };
}
