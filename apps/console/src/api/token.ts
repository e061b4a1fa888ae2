import { BASE_PATH } from './base-path.js';

// Two servers under one origin share its storage.
const KEY = `agentcore.token${BASE_PATH}`;
/** A page that comes back from the browser's cache has heard of no change meanwhile. */
const CHANGES = ['storage', 'pageshow'];

/** The signed-in user's token. All tabs share it, so signing out of one signs out of all. */
export const token = {
  get: (): string | null => localStorage.getItem(KEY),

  accountId: (): string | undefined => {
    try {
      const claims = (token.get() ?? '').split('.')[1] ?? '';
      return (JSON.parse(atob(claims.replaceAll('-', '+').replaceAll('_', '/'))) as { sub: string }).sub;
    } catch {
      return undefined;
    }
  },

  set: (value: string | null): void => {
    if (value) localStorage.setItem(KEY, value);
    else localStorage.removeItem(KEY);
    // The browser tells only the other tabs.
    dispatchEvent(new Event('storage'));
  },

  subscribe: (listener: () => void): (() => void) => {
    for (const event of CHANGES) addEventListener(event, listener);
    return () => CHANGES.forEach((event) => removeEventListener(event, listener));
  },
};
