import { decodeText } from '#core';
import { HTML } from '../media-types.js';
import type { Document } from '../reading/messages.js';
import { Unreadable } from '../unreadable.js';

// What can be read in ASCII is not UTF-16, whatever it says.
const XML_ENCODING = /^<\?xml[^>]* encoding=["'](?!utf-16)([\w-]+)/i;
const META_CHARSET = /<meta\s[^<>]*charset\s*=\s*["']?(?!utf-16|unicode)([\w-]+)/i;
const COMMENT_OR_DESCRIPTION = /<!--[^]*?-->|<meta\s[^<>]*\b(?:name|property)=[^<>]*>/gi;
/** How ISO-2022-JP leaves ASCII. Its bytes are valid UTF-8 all the same. */
const SHIFT_TO_JAPANESE = '\x1b$B';
const HEAD_BYTES = 16 * 1024;

/** In the charset that its sender or its own markup declares. Nothing is guessed. */
export function textOf({ bytes, charset, mediaType }: Omit<Document, 'name'>): string {
  const head = Buffer.from(bytes.subarray(0, HEAD_BYTES)).toString('latin1').replace(COMMENT_OR_DESCRIPTION, '');
  const own = XML_ENCODING.exec(head) ?? (mediaType === HTML ? META_CHARSET.exec(head) : null);
  const text = decodeText(bytes, charset ?? own?.[1]);
  if (text === undefined || text.includes(SHIFT_TO_JAPANESE)) throw Unreadable.encoding();
  return text.replace(/\r\n?/g, '\n');
}
