import type { ReactNode } from 'react';
import { IconButton } from '../ui/icon.js';

const KEY = 'agentcore.theme';

export function applySavedTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? 'system';
}

/** Switches to the opposite of the system's theme, and back to following the system. */
function switchTheme(): void {
  const opposite = matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark';
  if (localStorage.getItem(KEY) === opposite) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, opposite);
  applySavedTheme();
}

export function ThemeButton(): ReactNode {
  return <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />;
}
