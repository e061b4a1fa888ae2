import type { Page } from 'agentcore/client';
import { useCallback, useEffect, useRef, useState } from 'react';

const POLL_MS = 2000;

export interface Loaded<T> {
  /** The latest that arrived. It stays while a reload is under way, and if that fails. */
  data?: T;
  error?: Error;
  reload: () => Promise<void>;
}

/** Loads now, when `load` changes, and when the user or the network comes back. */
export function useLoad<T>(load: () => Promise<T>): Loaded<T> {
  const [state, setState] = useState<{ data?: T; failure?: { error: Error; load: unknown } }>({});
  const latest = useRef(0);
  const reload = useCallback(() => {
    const mine = ++latest.current;
    return load().then(
      (data) => void (mine === latest.current && setState({ data })),
      (error: Error) => void (mine === latest.current && setState(({ data }) => ({ data, failure: { error, load } }))),
    );
  }, [load]);

  useEffect(() => {
    const listening = new AbortController();
    for (const event of ['focus', 'online']) addEventListener(event, () => void reload(), { signal: listening.signal });
    void reload();
    return () => listening.abort();
  }, [reload]);
  // Another request's failure is not this one's.
  return { data: state.data, error: state.failure?.load === load ? state.failure.error : undefined, reload };
}

/** Reloads every two seconds while the tab is in view. A slow answer delays the next request. */
export function usePolling(reload: () => Promise<void>, isWanted = true): void {
  useEffect(() => {
    let isLoading = false;
    const poll = (): void => {
      if (isLoading || document.hidden) return;
      isLoading = true;
      void reload().finally(() => (isLoading = false));
    };
    const timer = isWanted ? setInterval(poll, POLL_MS) : undefined;
    return () => clearInterval(timer);
  }, [reload, isWanted]);
}

export interface List<T> extends Loaded<T[]> {
  /** Set if there is another page. */
  showMore?: () => void;
}

/** The first pages of a list: as many as were asked for, and as it takes to reach the item with the id `including`. */
export function useList<T extends { id: string }>(
  loadPage: (cursor?: string) => Promise<Page<T>>,
  including?: string,
): List<T> {
  const [wanted, setWanted] = useState(1);
  const { data, error, reload } = useLoad(
    useCallback(async () => {
      const items: T[] = [];
      let next: string | undefined;
      let pages = 0;
      do {
        const page = await loadPage(next);
        items.push(...page.items);
        next = page.next;
        pages++;
      } while (next && (pages < wanted || (including && !items.some(({ id }) => id === including))));
      // Pages that were shown stay, when `including` moves on.
      setWanted((before) => Math.max(before, pages));
      return { items, next, pages, loadPage };
    }, [loadPage, wanted, including]),
  );
  // Another search's items must not pass for those of one that failed.
  const list = error && data?.loadPage !== loadPage ? undefined : data;
  return { data: list?.items, error, reload, showMore: list?.next ? () => setWanted(list.pages + 1) : undefined };
}
