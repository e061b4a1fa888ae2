import type { ModelRequest } from './model.types.js';
import type { ReplyDraft } from './reply/reply.draft.js';

export interface Limits {
  signal: AbortSignal;
  /** On the clock of `performance.now()`. */
  deadline: number;
}

export interface Attempt extends Limits {
  request: ModelRequest;
  effort: string;
  stream: boolean;
}

export interface Model {
  /** The name that the provider knows it by. */
  readonly name: string;
  /** Writes one reply into `draft`. Rejects with an AttemptError, or with the signal's reason. */
  write(attempt: Attempt, draft: ReplyDraft): Promise<void>;
}
