/** Stops a command with one line, which says what to do and holds no setting's value. */
export class StartError extends Error {}

/** An error's message. A failed connection to several addresses has only a code. */
export function messageOf(error: unknown): string {
  const { message, code } = Object(error) as { message?: string; code?: string };
  return message || code || String(error);
}
