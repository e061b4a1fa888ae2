import { useRef } from 'react';
import { api } from '../api/client.js';
import { type Action, useAction } from '../api/use-action.js';

export interface Sender extends Omit<Action, 'run'> {
  send: (message: string, onAccepted?: () => void) => void;
}

/** Submits messages. One that failed keeps its idempotency key, so that sending it again can't make two runs. */
export function useSender(findSession: () => Promise<string> | string, onSent: (sessionId: string) => unknown): Sender {
  const { run, ...state } = useAction();
  const unconfirmed = useRef<{ message: string; key: string }>(undefined);
  const send: Sender['send'] = (message, onAccepted) =>
    run(async () => {
      if (unconfirmed.current?.message !== message)
        unconfirmed.current = { message, key: crypto.getRandomValues(new Uint32Array(4)).join('-') };
      const idempotencyKey = unconfirmed.current.key;
      const sessionId = await findSession();
      await api.runs.create(sessionId, { message }, { idempotencyKey });
      unconfirmed.current = undefined;
      onAccepted?.();
      await onSent(sessionId);
    });
  return { ...state, send };
}
