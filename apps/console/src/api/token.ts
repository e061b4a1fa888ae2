import { BASE_PATH } from './base-path.js';

// Two servers under one origin share its storage.
const KEY = `agentcore.token${BASE_PATH}`;
/** The account whose sign-in ended without its signing out. */
const LAPSED_KEY = `agentcore.lapsed${BASE_PATH}`;
/** A page that comes back from the browser's cache has heard of no change meanwhile. */
const CHANGES = ['storage', 'pageshow'];

/** The browser tells only the other tabs. */
function announce(): void {
  dispatchEvent(new Event('storage'));
}

/** The signed-in user's token. All tabs share it, so signing out of one signs out of all. */
export const token = {
  get: (): string | null => localStorage.getItem(KEY),

  /** Whether there is no token because the last one stopped working. */
  hasLapsed: (): boolean => !token.get() && localStorage.getItem(LAPSED_KEY) !== null,

  /** An account whose token has lapsed still counts, so that it finds its drafts when it signs in again. */
  accountId: (): string | undefined => {
    if (!token.get()) return localStorage.getItem(LAPSED_KEY) ?? undefined;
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
    localStorage.removeItem(LAPSED_KEY);
    announce();
  },

  lapse: (): void => {
    localStorage.setItem(LAPSED_KEY, token.accountId() ?? '');
    localStorage.removeItem(KEY);
    announce();
  },

  subscribe: (listener: () => void): (() => void) => {
    for (const event of CHANGES) addEventListener(event, listener);
    return () => CHANGES.forEach((event) => removeEventListener(event, listener));
  },
};
