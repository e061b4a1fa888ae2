import { type RefObject, useEffect } from 'react';

const READER_ACTIONS = ['wheel', 'pointerdown', 'keydown'];

/** Ends an observer that scrolls, once the reader takes over or the function that this gives is called. */
export function untilReaderActs(observer: ResizeObserver): () => void {
  const release = (): void => {
    observer.disconnect();
    for (const action of READER_ACTIONS) window.removeEventListener(action, release);
  };
  for (const action of READER_ACTIONS) window.addEventListener(action, release, { passive: true });
  return release;
}

/** Scrolls to an element, and again whenever it or its siblings grow as they load, until the reader takes over. */
export function useKeepInView(element: RefObject<HTMLElement | null>, isWanted: boolean): void {
  useEffect(() => {
    const target = element.current;
    if (!isWanted || !target?.parentElement) return;
    const observer = new ResizeObserver(() => target.scrollIntoView({ block: 'nearest' }));
    observer.observe(target.parentElement);
    return untilReaderActs(observer);
  }, [element, isWanted]);
}
