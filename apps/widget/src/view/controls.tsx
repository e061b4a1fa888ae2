import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { TextName } from '../settings.js';
import { useWidget } from './context.js';

const THUMB = 'M8 11v9H4v-9zM8 11l4-7c2 0 3 1 2.5 3L14 10h4.5c1.5 0 2 1 1.8 2.3l-1.2 6c-.2 1-.9 1.7-2 1.7H8';
const ICONS = {
  chat: 'M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z',
  close: 'M6 6l12 12M18 6L6 18',
  plus: 'M12 5v14M5 12h14',
  send: 'M12 19V5M6 11l6-6 6 6',
  stop: 'M8 8h8v8H8z',
  clip: 'M17 8v8a5 5 0 0 1-10 0V7a3.3 3.3 0 0 1 6.6 0v9a1.6 1.6 0 0 1-3.2 0V8',
  file: 'M7 3h7l4 4v14H7zM14 3v4h4',
  edit: 'M5 19l1-4L16 5l3 3L9 18zM14 7l3 3',
  again: 'M19 12a7 7 0 1 1-2.4-5.3L19 9M19 4v5h-5',
  up: THUMB,
  down: THUMB,
  tick: 'M5 13l4 4L19 7',
  clock: 'M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16zM12 8v4l3 2',
  alert: 'M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16zM12 8v5M12 16v.01',
  spinner: 'M12 4a8 8 0 1 1-8 8',
};

export type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" data-name={name} viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

interface ButtonProps {
  /** A second press is ignored until a promise that this gives has settled. */
  onPress: () => unknown;
  kind?: string;
  icon?: IconName;
  label?: TextName;
  /** What it acts on, for the label of a button that is only an icon. */
  object?: string;
  isPressed?: boolean;
  children?: ComponentChildren;
}

export function Button({ onPress, kind = '', icon, label, object, isPressed, children }: ButtonProps): VNode {
  const { settings } = useWidget();
  const [isBusy, setIsBusy] = useState(false);
  const text = label && [settings.text(label), object].join(' ').trim();

  async function press(): Promise<void> {
    if (isBusy) return;
    setIsBusy(true);
    await onPress();
    setIsBusy(false);
  }

  return (
    <button
      type="button"
      class={`${icon ? 'round' : 'pill'} ${kind}`}
      title={icon && text}
      aria-label={icon && text}
      aria-pressed={isPressed}
      aria-disabled={isBusy || undefined}
      onClick={() => void press()}
    >
      {icon ? <Icon name={icon} /> : text}
      {children}
    </button>
  );
}

/** A link to an address that somebody else chose, or only its text if the address could run something. */
export function Link({ href, children }: { href?: string; children: ComponentChildren }): VNode {
  if (!href || !/^(https?:\/\/|mailto:)/i.test(href)) return <>{children}</>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
