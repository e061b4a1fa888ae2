import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { addressOf, navigate, type Route } from './route.js';

export function Link({ to, ...props }: ComponentProps<'a'> & { to: Route }): ReactNode {
  const follow = (event: MouseEvent): void => {
    // These open another tab or window.
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
  };
  return <a {...props} href={addressOf(to)} onClick={follow} />;
}
