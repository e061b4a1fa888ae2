import type { Attachment } from '../api/types.js';
import { held, type Slot, stored } from '../api/use-stored.js';

/** A message that was sent, and of whose fate the server has said nothing. */
export interface Attempt {
  /** What was sent. The same again has the same key. */
  body: string;
  key: string;
  /** For the session that a first message makes, whatever the message. */
  sessionKey: string;
}

export interface Sending {
  isBusy: boolean;
  upload?: { file: File; share: number; cancel: () => void };
  error?: Error;
}

/** All that one composer holds. It is kept outside the page, which its user may leave or reload at any moment. */
export interface Draft {
  text: Slot<string>;
  /** Files move from `chosen` to `uploaded` as the message is sent. */
  chosen: Slot<File[]>;
  uploaded: Slot<Attachment[]>;
  attempt: Slot<Attempt | null>;
  sending: Slot<Sending>;
}

const IDLE: Sending = { isBusy: false };

export function draftNamed(name: string): Draft {
  return {
    text: stored(`message.${name}`, ''),
    chosen: held<File[]>(`chosen.${name}`, []),
    uploaded: stored<Attachment[]>(`uploaded.${name}`, []),
    attempt: stored<Attempt | null>(`attempt.${name}`, null),
    sending: held(`sending.${name}`, IDLE),
  };
}

/** Adds one draft's text and chosen files to another's. */
export function moveDraft(from: Draft, to: Draft): void {
  to.text.change((now) => [now, from.text.get()].filter(Boolean).join('\n\n'));
  to.chosen.change((now) => [...now, ...from.chosen.get()]);
  from.text.change(() => '');
  from.chosen.change(() => []);
}
