import type { RunStatus } from '#runs';

export interface UiMetadata {
  run_id: string;
  session_id: string;
  /** Its run's place in the session. */
  turn: number;
  /** The messages from this turn up to its own have left the conversation, but for staff's. */
  replaces_from?: number;
  author: 'user' | 'agent' | 'staff';
  author_name?: string | null;
  /** The next three only for the agent's. */
  status?: RunStatus;
  step_count?: number;
  rating?: 'up' | 'down';
}

/** A stored message, as the AI SDK's `UIMessage`. */
export interface UiMessage {
  id: string;
  role: 'user' | 'assistant';
  parts: ({ type: string } & Record<string, unknown>)[];
  metadata: UiMetadata;
}
