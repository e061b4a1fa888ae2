import { extname } from 'node:path';
import { Refusal } from '#errors';
import { Unreadable } from './reading/unreadable.js';

export const PDF = 'application/pdf';
export const DOCX = 'application/vnd.openxmlformats-officedocument.wordprocessingml.document';
export const HTML = 'text/html';
export const MARKDOWN = 'text/markdown';

const SIGNATURES: Record<string, RegExp> = {
  'image/png': /^\x89PNG\r\n/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF[^]{4}WEBP/,
  [PDF]: /^(\xef\xbb\xbf)?\s*%PDF-/,
};
const ZIP = /^PK/;
/** The container of Word 97's files, and of any Office file with a password. */
const COMPOUND_FILE = /^\xd0\xcf.\xe0/;

const BY_EXTENSION: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.pdf': PDF,
  '.docx': DOCX,
  '.html': HTML,
  '.htm': HTML,
  '.md': MARKDOWN,
  '.mdx': MARKDOWN,
  '.markdown': MARKDOWN,
  '.csv': 'text/csv',
  '.tsv': 'text/csv',
  '.txt': 'text/plain',
};
const KNOWN_TYPES = new Set(Object.values(BY_EXTENSION));

export function isImage(mediaType: string): boolean {
  return mediaType.startsWith('image/');
}

/** What a file is: by its first bytes, or else by its name, and last by the type that its sender declared. */
export function mediaTypeOf(bytes: Buffer, name: string, declared = ''): string {
  const start = bytes.toString('latin1', 0, 64);
  const signed = Object.keys(SIGNATURES).find((type) => SIGNATURES[type]?.test(start));
  if (signed) return signed;
  if (ZIP.test(start) && bytes.includes('word/document')) return DOCX;

  const claimed = BY_EXTENSION[extname(name).toLowerCase()] ?? declared.toLowerCase();
  if (!KNOWN_TYPES.has(claimed)) throw unsupported(name);
  if (!bytes.length) throw new Unreadable('empty', 'it is empty').toRefusal(name);
  if (isImage(claimed)) {
    throw new Unreadable('damaged', 'it is damaged, or is not a PNG, JPEG, WebP or GIF image').toRefusal(name);
  }
  if (COMPOUND_FILE.test(start)) {
    if (!bytes.includes('EncryptedPackage', 0, 'utf16le')) throw unsupported(name);
    throw Unreadable.encrypted().toRefusal(name);
  }
  return claimed;
}

function unsupported(name: string): Refusal {
  const kinds = 'PNG, JPEG, WebP, GIF, PDF, DOCX, HTML, Markdown, CSV or plain text';
  return new Refusal('unsupported', 'unsupported_file', `${JSON.stringify(name)} is not ${kinds}.`);
}
