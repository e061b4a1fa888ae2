import PostalMime, { type Address, type Attachment, type Email } from 'postal-mime';
import { Refusal } from '#errors';
import { heading, joinBlocks, paragraph } from '../markdown/syntax.js';
import { isImage, mediaTypeOf } from '../media-types.js';
import { Unreadable } from '../unreadable.js';
import { readHtml } from './html/html.js';
import type { LeftOut } from './left-out.js';
import type { Reader } from './read.js';

const ENCRYPTED = /^(?:multipart\/encrypted|application\/(?:x-)?pkcs7-mime)/i;

/** Its headers, its body, and the documents that are attached to it. */
export async function readEmail(bytes: Uint8Array, leftOut: LeftOut, read: Reader): Promise<string> {
  const email = await PostalMime.parse(bytes, { forceRfc822Attachments: true });
  const header = (name: string): string => email.headers.find(({ key }) => key === name)?.value ?? '';
  if (!['from', 'to', 'subject', 'date'].some(header)) throw Unreadable.damaged();
  if (ENCRYPTED.test(header('content-type'))) throw Unreadable.encrypted();

  const fields = { From: addresses(email.from && [email.from]), To: addresses(email.to), Cc: addresses(email.cc), Date: header('date') };
  const lines = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  const message = joinBlocks([heading(1, email.subject ?? ''), paragraph(lines.join('\n')), bodyOf(email, leftOut)]);
  // The parser puts this for bytes that are not in their charset.
  if (message.includes('\ufffd')) {
    if (!/charset\s*=/i.test(Buffer.from(bytes).toString('latin1'))) throw Unreadable.encoding();
    leftOut.add('characters that are not in the charset that the message declares');
  }
  const blocks = [message];
  for (const attachment of email.attachments) blocks.push(await attached(attachment, leftOut, read));
  return joinBlocks(blocks);
}

/** Only the HTML has tables and struck text. */
function bodyOf({ html, text = '' }: Email, leftOut: LeftOut): string {
  return (html && readHtml(html, leftOut)) || paragraph(text.trim());
}

function addresses(list: Address[] = []): string {
  const mailboxes = list.flatMap((entry) => entry.group ?? entry);
  return mailboxes.map(({ name, address }) => (name ? `${name} <${address}>` : address)).join(', ');
}

async function attached({ filename, mimeType, content }: Attachment, leftOut: LeftOut, read: Reader): Promise<string> {
  const name = filename ?? mimeType;
  const label = `the attachment ${JSON.stringify(name)}`;
  try {
    const bytes = Buffer.from(content as ArrayBuffer);
    const mediaType = mediaTypeOf(bytes, name, mimeType);
    if (!isImage(mediaType)) {
      const itsOwn: LeftOut = new Set();
      const markdown = await read({ mediaType, bytes, name }, itsOwn);
      for (const part of itsOwn) leftOut.add(`in ${label}, ${part}`);
      return joinBlocks([heading(1, `Attachment: ${name}`), markdown]);
    }
    leftOut.add(`${label}, which is a picture`);
  } catch (error) {
    if (!(error instanceof Unreadable || error instanceof Refusal)) throw error;
    leftOut.add(`${label}, which can't be read`);
  }
  return '';
}
