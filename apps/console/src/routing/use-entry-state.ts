import { useCallback, useSyncExternalStore } from 'react';
import { subscribe } from './route.js';

const entryState = (): Record<string, string | undefined> => (history.state ?? {}) as Record<string, string>;

/** A text that is kept with this entry of the browser's history. Back and a reload find it again, and another address has none. */
export function useEntryState(name: string): [string | undefined, (value: string | undefined) => void] {
  const value = useSyncExternalStore(subscribe, () => entryState()[name]);
  const setValue = useCallback(
    (changed: string | undefined) => {
      history.replaceState({ ...entryState(), [name]: changed }, '');
      dispatchEvent(new PopStateEvent('popstate'));
    },
    [name],
  );
  return [value, setValue];
}
