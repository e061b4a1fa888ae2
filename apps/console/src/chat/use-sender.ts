import type { AgentCore } from 'agentcore/client';
import { useRef } from 'react';
import { explain } from '../api/explain.js';
import { type Action, useAction } from '../api/use-action.js';

export interface Recipient {
  client: AgentCore;
  sessionId: string;
}

export interface Sender extends Omit<Action, 'run'> {
  send: (message: string, files?: File[], onAccepted?: () => void) => void;
}

/** Submits messages. One that failed keeps its uploads and idempotency key, so that sending it again can't make two runs. */
export function useSender(
  findRecipient: (message: string) => Promise<Recipient> | Recipient,
  onSent: (sessionId: string) => unknown,
): Sender {
  const { run, ...state } = useAction();
  const unconfirmed = useRef<{ body: string; key: string }>(undefined);
  const uploaded = useRef(new WeakMap<File, string>());

  const upload = async (client: AgentCore, file: File): Promise<string> => {
    try {
      const id = uploaded.current.get(file) ?? (await client.files.upload(file)).id;
      uploaded.current.set(file, id);
      return id;
    } catch (cause) {
      throw new Error(`${file.name}: ${explain(cause as Error)}`, { cause });
    }
  };

  const send: Sender['send'] = (message, files = [], onAccepted) =>
    run(async () => {
      const { client, sessionId } = await findRecipient(message);
      const attachments = await Promise.all(files.map((file) => upload(client, file)));
      const body = JSON.stringify([message, attachments]);
      if (unconfirmed.current?.body !== body)
        unconfirmed.current = { body, key: crypto.getRandomValues(new Uint32Array(4)).join('-') };
      await client.runs.create(sessionId, { message, attachments }, { idempotencyKey: unconfirmed.current.key });
      unconfirmed.current = undefined;
      onAccepted?.();
      await onSent(sessionId);
    });
  return { ...state, send };
}
