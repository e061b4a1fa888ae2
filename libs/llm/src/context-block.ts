const OPEN = '<context>\n';
const CLOSE = '\n</context>\n\n';

/** Puts what changes from run to run before a user's message. Nothing in `context` can end the block early. */
export function withContext(context: string, message: string): string {
  return OPEN + context.replace(/<(?=\/context)/gi, '&lt;') + CLOSE + message;
}

/** The message that was given to `withContext`. Text with no block is returned as it is. */
export function withoutContext(text: string): string {
  const end = text.startsWith(OPEN) ? text.indexOf(CLOSE, OPEN.length) : -1;
  return end < 0 ? text : text.slice(end + CLOSE.length);
}
