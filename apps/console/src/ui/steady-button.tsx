import { type ComponentProps, type MouseEvent, type ReactNode, useLayoutEffect, useState } from 'react';

/** As long as a double click takes, and as a person needs to see that the page has changed. */
const SETTLE_MS = 500;

const mounted = new Set<() => void>();

/** Says that something else may now be under the pointer. */
export function unsettle(): void {
  for (const restart of mounted) restart();
}

/**
 * For what can't be undone. It ignores the second click of a double click, and any press just after it has appeared
 * or another of its kind has gone, since that press was meant for what was there before.
 */
export function SteadyButton({ onClick, ...props }: ComponentProps<'button'>): ReactNode {
  const [isSettled, setIsSettled] = useState(false);
  // A plain effect would let a press in between the page's change and the others' restart.
  useLayoutEffect(() => {
    const settle = (): number => window.setTimeout(() => setIsSettled(true), SETTLE_MS);
    let timer = settle();
    const restart = (): void => {
      setIsSettled(false);
      clearTimeout(timer);
      timer = settle();
    };
    mounted.add(restart);
    return () => {
      clearTimeout(timer);
      mounted.delete(restart);
      unsettle();
    };
  }, []);

  const press = (event: MouseEvent<HTMLButtonElement>): void => {
    if (isSettled && event.detail <= 1) onClick?.(event);
    else event.preventDefault();
  };
  // Not `disabled`, which would take the focus away.
  return <button type="button" className="button" {...props} aria-disabled={!isSettled} onClick={press} />;
}
