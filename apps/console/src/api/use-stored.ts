import { useMemo, useSyncExternalStore } from 'react';
import { BASE_PATH } from './base-path.js';
import { token } from './token.js';

const PREFIX = `agentcore.draft${BASE_PATH}.`;

/** A value that outlives its page, in this tab, until its user signs out. */
export interface Slot<T> {
  get: () => T;
  change: (change: (now: T) => T) => void;
}

/** In front of the storage, which refuses a text that is too large for it. */
const values = new Map<string, unknown>();
const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** A tab may miss a sign-out, so each key names its account. */
function prefixOfAccount(): string {
  return `${PREFIX}${token.accountId()}.`;
}

export function forgetOthersDrafts(): void {
  const isOthers = (key: string): boolean => key.startsWith(PREFIX) && !key.startsWith(prefixOfAccount());
  for (const key of [...values.keys(), ...Object.keys(sessionStorage)].filter(isOthers)) {
    values.delete(key);
    sessionStorage.removeItem(key);
  }
}

/** For what is no JSON, such as a file. A reload loses it. */
export function held<T>(name: string, initial: T): Slot<T> {
  const key = prefixOfAccount() + name;
  const get = (): T => (values.has(key) ? (values.get(key) as T) : initial);
  const change: Slot<T>['change'] = (next) => {
    values.set(key, next(get()));
    for (const listener of listeners) listener();
  };
  return { get, change };
}

/** For JSON. It outlives a reload too. */
export function stored<T>(name: string, initial: T): Slot<T> {
  const key = prefixOfAccount() + name;
  const json = values.has(key) ? null : sessionStorage.getItem(key);
  if (json !== null) values.set(key, JSON.parse(json));
  const slot = held(name, initial);
  const change: Slot<T>['change'] = (next) => {
    slot.change(next);
    try {
      sessionStorage.setItem(key, JSON.stringify(slot.get()));
    } catch {
      sessionStorage.removeItem(key);
    }
  };
  return { get: slot.get, change };
}

export function useSlot<T>(slot: Slot<T>): T {
  return useSyncExternalStore(subscribe, slot.get);
}

export function useStored<T>(name: string, initial: T): [T, Slot<T>['change']] {
  const slot = useMemo(() => stored(name, initial), [name, initial]);
  return [useSlot(slot), slot.change];
}

/** What is left of a field once `sent` has gone: whatever was typed while it was on its way. */
export function without(sent: string): (typed: string) => string {
  return (typed) => (typed.startsWith(sent) ? typed.slice(sent.length) : typed);
}
