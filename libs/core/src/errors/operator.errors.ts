/** Stops a command with one line, which says what to do and holds no setting's value. */
export class StartError extends Error {}

/** An error's message. A failed connection to several addresses has only a code. */
export function messageOf(error: unknown): string {
  const { message, code } = Object(error) as { message?: string; code?: string };
  return message || code || String(error);
}

/** One line for what the operator can mend, and the stack for anything else. */
export function exitOnError(error: unknown): never {
  console.error(error instanceof StartError ? `agentcore: ${error.message}` : ((error as Error).stack ?? error));
  process.exit(1);
}
