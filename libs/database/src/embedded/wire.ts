// The little of PostgreSQL's wire protocol that the bridge needs. A message is a type byte, a length and a body.

export function message(type: string, body: Buffer | string): Buffer {
  const bytes = Buffer.concat([Buffer.from(`${type}\0\0\0\0`), Buffer.from(body)]);
  bytes.writeInt32BE(bytes.length - 1, 1);
  return bytes;
}

export function typeOf(bytes: Buffer): string {
  return bytes.toString('latin1', 0, 1);
}

/** The string that a message's body starts with: a password, a query or a statement's name. */
export function firstString(bytes: Buffer): string {
  return bytes.toString('utf8', 5, bytes.indexOf(0, 5));
}

/** The whole messages at the start of `bytes`, and what is left over. */
export function splitMessages(bytes: Buffer): { messages: Buffer[]; rest: Buffer } {
  const messages: Buffer[] = [];
  let at = 0;
  while (bytes.length - at >= 5) {
    const end = at + 1 + Math.max(4, bytes.readUInt32BE(at + 1));
    if (end > bytes.length) break;
    messages.push(bytes.subarray(at, end));
    at = end;
  }
  return { messages, rest: bytes.subarray(at) };
}

export const ASK_PASSWORD = message('R', '\0\0\0\x03');
export const WELCOME = Buffer.concat([message('R', '\0\0\0\0'), message('Z', 'I')]);
export const ROLLBACK = message('Q', 'ROLLBACK\0');
