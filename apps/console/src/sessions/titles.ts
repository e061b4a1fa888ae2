import type { Session } from 'agentcore/client';

const OPENING_LENGTH = 60;
/** A session is named in the background, after its first run. One that is older than this is no longer watched. */
const TITLE_WAIT_MS = 5 * 60_000;

/** The `metadata` of a session that the console made. */
export interface Notes {
  /** Stands for the name until a model has given one, which it may never do. */
  opening?: string;
  /** The account that made it in the name of an end user. */
  tried_by?: string;
}

export function notesOf({ metadata }: Session): Notes {
  const { opening, tried_by } = (metadata ?? {}) as Record<string, unknown>;
  return {
    opening: typeof opening === 'string' ? opening : undefined,
    tried_by: typeof tried_by === 'string' ? tried_by : undefined,
  };
}

export function openingOf(message: string): string {
  const start = message.trim().slice(0, OPENING_LENGTH).toWellFormed();
  return start.length < message.trim().length ? `${start.trimEnd()}…` : start;
}

export function titleOf(session: Session, firstMessage?: string): string {
  return session.name ?? notesOf(session).opening ?? (firstMessage ? openingOf(firstMessage) : 'Untitled');
}

export function awaitsTitle({ name, created_at }: Session): boolean {
  return name === null && Date.now() - Date.parse(created_at) < TITLE_WAIT_MS;
}
