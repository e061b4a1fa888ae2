import type { Page } from 'agentcore/client';

/** A list's items, up to the page after which `isEnough` holds. */
export async function allPages<T>(
  loadPage: (cursor?: string) => Promise<Page<T>>,
  isEnough: (items: T[]) => boolean = () => false,
): Promise<T[]> {
  const items: T[] = [];
  let cursor: string | undefined;
  do {
    const page = await loadPage(cursor);
    items.push(...page.items);
    cursor = page.next;
  } while (cursor && !isEnough(items));
  return items;
}
