import type { AgentCore } from 'agentcore/client';
import { useMemo } from 'react';
import { explain } from '../api/explain.js';
import { newKey } from '../api/new-key.js';
import { watchUpload } from '../api/upload-progress.js';
import { without } from '../api/use-stored.js';
import { type Attempt, type Draft, draftNamed } from './draft.js';

export interface Outgoing {
  message: string;
  attachments: string[];
  idempotencyKey: string;
  /** The idempotency key for a session that has yet to be made. */
  sessionKey: string;
}

interface Options<Sent> {
  draftName: string;
  /** Whose the files are. */
  client: AgentCore;
  deliver: (outgoing: Outgoing) => Promise<Sent>;
  /** `hasLeft` is whether the user has gone elsewhere meanwhile, and must not be pulled back. */
  onSent: (sent: Sent, hasLeft: boolean) => unknown;
}

export interface Sender {
  draft: Draft;
  /** Sends what was typed, or a suggestion in its place. The files go with either. */
  send: (suggestion?: string) => void;
}

/** False if the user called it off. */
async function upload(client: AgentCore, draft: Draft, file: File): Promise<boolean> {
  const uploading = new AbortController();
  const show = (share: number): void =>
    draft.sending.change(() => ({ isBusy: true, upload: { file, share, cancel: () => uploading.abort() } }));
  watchUpload(file, show);
  show(0);
  try {
    const { id, name, media_type } = await client.withSignal(uploading.signal).files.upload(file);
    draft.chosen.change((now) => now.filter((other) => other !== file));
    draft.uploaded.change((now) => [...now, { id, name, media_type }]);
    draft.sending.change(() => ({ isBusy: true }));
    return true;
  } catch (cause) {
    if (uploading.signal.aborted) return false;
    throw new Error(`${file.name}: ${explain(cause as Error)}`, { cause });
  }
}

/** It is stored before the request, so that the same message has the same key after a failure or a reload. */
function attemptAt(draft: Draft, body: string): Attempt {
  const earlier = draft.attempt.get();
  const attempt =
    earlier?.body === body ? earlier : { body, key: newKey(), sessionKey: earlier?.sessionKey ?? newKey() };
  draft.attempt.change(() => attempt);
  return attempt;
}

/** Sends a draft, once however often it is tried. */
export function useSender<Sent>({ draftName, client, deliver, onSent }: Options<Sent>): Sender {
  const draft = useMemo(() => draftNamed(draftName), [draftName]);

  const submit = async (suggestion?: string): Promise<void> => {
    const address = location.href;
    const message = suggestion ?? draft.text.get();
    for (const file of draft.chosen.get())
      if (draft.chosen.get().includes(file) && !(await upload(client, draft, file))) return;
    const attachments = draft.uploaded.get().map(({ id }) => id);
    const { key, sessionKey } = attemptAt(draft, JSON.stringify([message, attachments]));
    const sent = await deliver({ message, attachments, idempotencyKey: key, sessionKey });
    draft.attempt.change(() => null);
    draft.uploaded.change(() => []);
    if (suggestion === undefined) draft.text.change(without(message));
    void onSent(sent, location.href !== address);
  };

  const send: Sender['send'] = (suggestion) => {
    if (draft.sending.get().isBusy) return;
    draft.sending.change(() => ({ isBusy: true }));
    submit(suggestion).then(
      () => draft.sending.change(() => ({ isBusy: false })),
      (error: Error) => draft.sending.change(() => ({ isBusy: false, error })),
    );
  };
  return { draft, send };
}
