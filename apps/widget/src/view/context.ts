import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Chat } from '../chat/chat.js';
import type { Settings } from '../settings.js';

export interface Surroundings {
  chat: Chat;
  settings: Settings;
  /** For a control that goes when it is pressed, which would leave the focus nowhere. */
  focusComposer: () => void;
}

export const Context = createContext<Surroundings | undefined>(undefined);

export function useWidget(): Surroundings {
  return useContext(Context)!;
}
