import './desk.css';
import type { ReactNode } from 'react';
import { Icon } from '../ui/icon.js';

/** A person's initials, beside their name. */
export function Avatar({ name, tone = 'neutral' }: { name?: string | null; tone?: 'neutral' | 'accent' }): ReactNode {
  const initials = name
    ?.match(/(?<=^|\s)\p{L}/gu)
    ?.slice(0, 2)
    .join('');
  return (
    <span className={`avatar ${tone}`} aria-hidden>
      {initials?.toUpperCase() ?? <Icon name="person" />}
    </span>
  );
}
