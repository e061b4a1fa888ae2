import { BASE_PATH } from './base-path.js';

// Two servers under one origin share its storage.
const KEY = `agentcore.token${BASE_PATH}`;

/** The signed-in user's token. All tabs share it, so signing out of one signs out of all. */
export const token = {
  get: (): string | null => localStorage.getItem(KEY),

  set: (value: string | null): void => {
    if (value) localStorage.setItem(KEY, value);
    else localStorage.removeItem(KEY);
    // The browser tells only the other tabs.
    dispatchEvent(new Event('storage'));
  },

  subscribe: (listener: () => void): (() => void) => {
    addEventListener('storage', listener);
    return () => removeEventListener('storage', listener);
  },
};
