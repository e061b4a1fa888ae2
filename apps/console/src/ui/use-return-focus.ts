import { useEffect, useState } from 'react';

/** Once the component is gone, gives the focus to what had it before or, if that is gone too, to the page's heading. */
export function useReturnFocus(): void {
  const [opener] = useState(() => document.activeElement as HTMLElement);
  useEffect(
    () => () => {
      if (document.activeElement !== document.body) return;
      (opener.isConnected ? opener : document.querySelector('h1'))?.focus({ preventScroll: true });
    },
    [opener],
  );
}
