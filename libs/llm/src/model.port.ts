import type { FullSettings } from '#config';
import type { ModelRequest } from './model.types.js';
import type { ReplyDraft } from './reply/reply.draft.js';

export interface Limits {
  signal: AbortSignal;
  /** On the clock of `performance.now()`. */
  deadline: number;
}

export interface Attempt extends Limits {
  request: ModelRequest;
  settings: FullSettings;
  stream: boolean;
}

export interface Model {
  /** The name that the provider knows it by. */
  readonly name: string;
  /** The input tokens that its server has room for, once that is known. */
  readonly contextTokens?: number;
  /** Writes one reply into `draft`. Rejects with an AttemptError, or with the signal's reason. */
  write(attempt: Attempt, draft: ReplyDraft): Promise<void>;
}
