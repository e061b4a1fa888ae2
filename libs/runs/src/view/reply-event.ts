// A run for the protocols that know nothing of steps. Their encoders only spell these events.
import type { Refusal } from '#core';
import type { Arguments, Attachment, Citation } from '../step.types.js';

export interface ShownCall {
  id: string;
  name: string;
  /** Empty if the caller may not see them. */
  input: Arguments;
  /** What the page must do, for a call that waits for its user. */
  asks?: 'result' | 'confirmation';
}

/** `output` is null if the caller may not see it. `declined` is the user's own no. */
export type ShownResult = { output: unknown } | { error: string } | { declined: true };

export interface WholeReply {
  /** The answer or the question. */
  reply: string;
  isTruncated: boolean;
  /** Unset if the caller may not see it. */
  usage?: Record<'input' | 'output' | 'reasoning', number>;
  /** Unset if there are none. */
  citations?: Citation[];
}

export type ReplyEvent =
  /** What follows, until the next one, belongs together: it is one reply of the model's, or what the user is asked. */
  | { kind: 'section'; id: string }
  | { kind: 'text'; text: string }
  | { kind: 'text_end' }
  /** The text since the last section is no part of the answer. */
  | { kind: 'voided'; error: Refusal }
  | { kind: 'call'; call: ShownCall }
  | { kind: 'result'; callId: string; result: ShownResult }
  /** A message of the user's has joined the run. `place` counts those from 1. */
  | { kind: 'joined'; place: number; text: string }
  | { kind: 'progress'; callId: string; text: string }
  | { kind: 'file'; file: Attachment }
  | { kind: 'source'; citation: Citation }
  /** The reply goes on by itself once its user has signed in there. */
  | { kind: 'sign_in'; callId: string; connection: string; url: string }
  /** A call waits for somebody. */
  | { kind: 'waiting' }
  | { kind: 'quiet' }
  /** The last event is one of these four. */
  | { kind: 'paused'; calls: ShownCall[] }
  | ({ kind: 'ended' } & WholeReply)
  | { kind: 'cancelled' }
  | { kind: 'failed'; error: Refusal };

export function isLast({ kind }: ReplyEvent): boolean {
  return kind === 'paused' || kind === 'ended' || kind === 'cancelled' || kind === 'failed';
}
