import { type RefObject, useEffect, useRef } from 'react';
import { untilReaderActs } from './use-keep-in-view.js';

type Box = RefObject<HTMLElement | null>;

/**
 * Gives a function to call before content is added at the top. The first element that its selector finds then stays
 * where it is on the screen, while all above it loads and grows, until the reader takes over.
 */
export function useKeepPlace(scroller: Box, content: Box): (selector: string) => void {
  const release = useRef<() => void>(undefined);
  useEffect(() => () => release.current?.(), []);
  return (selector) => {
    release.current?.();
    const anchor = content.current?.querySelector(selector);
    if (!content.current || !anchor) return;
    const { top } = anchor.getBoundingClientRect();
    const observer = new ResizeObserver(() => scroller.current?.scrollBy(0, anchor.getBoundingClientRect().top - top));
    observer.observe(content.current);
    release.current = untilReaderActs(observer);
  };
}
