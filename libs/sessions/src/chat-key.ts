import { cleanText, invalidField } from '#core';

const PREFIX = 'chat ';

/** A session's `chat_key`, for the id that its client gave it. */
export function chatKeyOf(id: string, field = 'id'): string {
  if (!/^.{1,255}$/su.test(id)) throw invalidField(field, "A chat's id is 1 to 255 characters.");
  return PREFIX + cleanText(id);
}

export function chatIdIn(key: string | null | undefined): string | null {
  return key?.startsWith(PREFIX) ? key.slice(PREFIX.length) : null;
}
