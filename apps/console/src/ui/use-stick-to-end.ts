import { type RefObject, useEffect, useRef } from 'react';

const NEAR_PX = 40;

interface Sticky {
  scroller: RefObject<HTMLDivElement | null>;
  content: RefObject<HTMLDivElement | null>;
  stick: () => void;
}

/** Keeps the end of growing content in view, until the reader scrolls away from it. */
export function useStickToEnd(isStuckAtFirst: boolean): Sticky {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const isStuck = useRef(isStuckAtFirst);

  useEffect(() => {
    const box = scroller.current as HTMLDivElement;
    let top = box.scrollTop;
    const onScroll = (): void => {
      if (box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_PX) isStuck.current = true;
      else if (box.scrollTop < top) isStuck.current = false;
      top = box.scrollTop;
    };
    const observer = new ResizeObserver(() => isStuck.current && box.scrollTo({ top: box.scrollHeight }));
    for (const element of [box, content.current as HTMLDivElement]) observer.observe(element);
    box.addEventListener('scroll', onScroll);
    return () => {
      observer.disconnect();
      box.removeEventListener('scroll', onScroll);
    };
  }, []);
  return { scroller, content, stick: () => void (isStuck.current = true) };
}
