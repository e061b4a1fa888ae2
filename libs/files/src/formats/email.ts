import { TextDecoder } from '@exodus/bytes/encoding.js';
import PostalMime, { type Address, type Email } from 'postal-mime';
import { Refusal } from '#core';
import { heading, joinBlocks, paragraph } from '../markdown/syntax.js';
import { isImage, mediaTypeOf } from '../media-types.js';
import { Unreadable } from '../unreadable.js';
import { readHtml } from './html/html.js';
import type { LeftOut, Reader } from './left-out.js';
import { textOf } from './text.js';

/** As the parser keeps it. Its result does not say which charset a part declared. */
interface MimePart {
  childNodes: MimePart[];
  content?: ArrayBuffer | null;
  contentType: { parsed: { value: string; params: { charset?: string } } };
}

interface Leaf {
  mediaType: string;
  charset?: string;
  bytes: Buffer;
}

// The parser takes the global one, which in Node 20 loses the euro sign of windows-1252. The thread runs only parsers.
Object.assign(globalThis, { TextDecoder });

const ENCRYPTED = /^(?:multipart\/encrypted|application\/(?:x-)?pkcs7-mime)/i;

/** Its headers, its body, and the documents that are attached to it. */
export async function readEmail(bytes: Uint8Array, leftOut: LeftOut, read: Reader): Promise<string> {
  const parser = new PostalMime({ forceRfc822Attachments: true });
  const email = await parser.parse(bytes);
  const header = (name: string): string => email.headers.find(({ key }) => key === name)?.value ?? '';
  if (!['from', 'to', 'subject', 'date'].some(header)) throw Unreadable.damaged();
  if (ENCRYPTED.test(header('content-type'))) throw Unreadable.encrypted();

  const fields = {
    From: addresses(email.from && [email.from]),
    To: addresses(email.to),
    Cc: addresses(email.cc),
    Date: header('date'),
  };
  const lines = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  const message = joinBlocks([heading(1, email.subject ?? ''), paragraph(lines.join('\n')), bodyOf(email, leftOut)]);
  const parts = leavesOf((parser as unknown as { root: MimePart }).root);
  const isBody = ({ mediaType, bytes }: Leaf): boolean =>
    mediaType.startsWith('text/') &&
    !email.attachments.some(({ content }) => bytes.equals(Buffer.from(content as ArrayBuffer)));
  // The parser would guess at a charset, where this throws.
  parts.filter(isBody).forEach(textOf);

  const blocks = [message];
  for (const { filename, mimeType, content } of email.attachments) {
    const bytes = Buffer.from(content as ArrayBuffer);
    const charset = parts.find((part) => part.bytes.equals(bytes))?.charset;
    blocks.push(await attached({ name: filename ?? mimeType, mediaType: mimeType, charset, bytes }, leftOut, read));
  }
  return joinBlocks(blocks);
}

function leavesOf({ childNodes, content, contentType: { parsed } }: MimePart): Leaf[] {
  if (childNodes.length || !content) return childNodes.flatMap(leavesOf);
  return [{ mediaType: parsed.value, charset: parsed.params.charset, bytes: Buffer.from(content) }];
}

/** Only the HTML has tables and struck text. */
function bodyOf({ html, text = '' }: Email, leftOut: LeftOut): string {
  return (html && readHtml(html, leftOut)) || paragraph(text.trim());
}

function addresses(list: Address[] = []): string {
  const mailboxes = list.flatMap((entry) => entry.group ?? entry);
  return mailboxes.map(({ name, address }) => (name ? `${name} <${address}>` : address)).join(', ');
}

async function attached(attachment: Leaf & { name: string }, leftOut: LeftOut, read: Reader): Promise<string> {
  const { name, bytes } = attachment;
  const label = `the attachment ${JSON.stringify(name)}`;
  try {
    const mediaType = mediaTypeOf(bytes, name, attachment.mediaType);
    if (!isImage(mediaType)) {
      const itsOwn: LeftOut = new Set();
      const markdown = await read({ ...attachment, mediaType }, itsOwn);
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
