import { useCallback, useMemo, useSyncExternalStore } from 'react';
import { BASE_PATH } from './base-path.js';
import { token } from './token.js';

const PREFIX = `agentcore.draft${BASE_PATH}.`;

/** In front of the storage, which refuses a text that is too large for it. */
const drafts = new Map<string, string | null>();
const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function read(key: string): string | null {
  return drafts.get(key) ?? sessionStorage.getItem(key);
}

function write(key: string, json: string): void {
  drafts.set(key, json);
  for (const listener of listeners) listener();
  try {
    sessionStorage.setItem(key, json);
  } catch {
    sessionStorage.removeItem(key);
  }
}

/** A tab may miss a sign-out, so each key names its account. */
function prefixOfAccount(): string {
  return `${PREFIX}${token.accountId()}.`;
}

export function forgetOthersDrafts(): void {
  const isOthers = (key: string): boolean => key.startsWith(PREFIX) && !key.startsWith(prefixOfAccount());
  for (const key of [...drafts.keys(), ...Object.keys(sessionStorage)].filter(isOthers)) {
    drafts.delete(key);
    sessionStorage.removeItem(key);
  }
}

/** State that outlives its page and a reload, in this tab, until its user signs out. */
export function useStored<T>(name: string, initial: T): [T, (change: (now: T) => T) => void] {
  const key = prefixOfAccount() + name;
  const json = useSyncExternalStore(subscribe, () => read(key));
  const valueOf = useCallback(
    (stored: string | null) => (stored === null ? initial : (JSON.parse(stored) as T)),
    [initial],
  );
  const value = useMemo(() => valueOf(json), [valueOf, json]);
  return [value, (change) => write(key, JSON.stringify(change(valueOf(read(key)))))];
}

/** What is left of a field once `sent` has gone: whatever was typed while it was on its way. */
export function without(sent: string): (typed: string) => string {
  return (typed) => (typed.startsWith(sent) ? typed.slice(sent.length) : typed);
}
