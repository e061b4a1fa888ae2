const OPEN = '<context>\n';
const CLOSE = '\n</context>\n\n';

/** The start of a tag that a model could take for ours, however it is spaced, cased or padded with invisibles. */
const LIKE_OUR_TAG = new RegExp(`[<＜﹤](?=[\\s\\p{Cf}/\\\\]*${[...'context'].join('\\p{Cf}*')}(?![\\w-]))`, 'giu');

/** Text from a user, a tool or a schema, in which nothing opens or closes a block. */
export function asMereText(text: string): string {
  return text.replace(LIKE_OUR_TAG, '&lt;');
}

/** Puts the server's lines, if there are any, before a user's message, which has been through `asMereText`. */
export function withContext(lines: string[], message: string): string {
  return lines.length ? OPEN + asMereText(lines.join('\n')) + CLOSE + message : message;
}

/** The message that was given to `withContext`. Text with no block is returned as it is. */
export function withoutContext(text: string): string {
  const end = text.startsWith(OPEN) ? text.indexOf(CLOSE, OPEN.length) : -1;
  return end < 0 ? text : text.slice(end + CLOSE.length);
}
