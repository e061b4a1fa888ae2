import { extname } from 'node:path';
import { Refusal } from '#core';
import { Unreadable } from './unreadable.js';

const OFFICE = 'application/vnd.openxmlformats-officedocument';
export const PDF = 'application/pdf';
export const DOCX = `${OFFICE}.wordprocessingml.document`;
export const XLSX = `${OFFICE}.spreadsheetml.sheet`;
export const PPTX = `${OFFICE}.presentationml.presentation`;
export const EMAIL = 'message/rfc822';
export const HTML = 'text/html';
export const MARKDOWN = 'text/markdown';
export const CSV = 'text/csv';
export const PLAIN_TEXT = 'text/plain';

const SIGNATURES: Record<string, RegExp> = {
  'image/png': /^\x89PNG\r\n/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF[^]{4}WEBP/,
  [PDF]: /^(\xef\xbb\xbf)?\s*%PDF-/,
};
const ZIP = /^PK/;
const MAIN_PARTS = { [DOCX]: 'word/document', [XLSX]: 'xl/workbook.xml', [PPTX]: 'ppt/presentation.xml' };
/** The container of Office 97's files, and of any Office file with a password. */
const COMPOUND_FILE = /^\xd0\xcf.\xe0/;
/** RTF and PostScript are spelled in ASCII, but their source does not read as their page does. */
const PAGE_SOURCE = /^(?:\{\\rtf|%!PS)/;
/** Browsers give a TypeScript file the type of an MPEG stream. */
const MEDIA = /^(?:image|audio|font|video(?!\/(?:mp2t|vnd\.dlna)))\//;
const UTF_16 = /^(?:\xff\xfe|\xfe\xff)/;
const BYTES_LOOKED_AT = 1024;

const BY_EXTENSION: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.pdf': PDF,
  '.docx': DOCX,
  '.xlsx': XLSX,
  '.pptx': PPTX,
  '.eml': EMAIL,
  '.html': HTML,
  '.htm': HTML,
  '.xhtml': HTML,
  '.md': MARKDOWN,
  '.mdx': MARKDOWN,
  '.markdown': MARKDOWN,
  '.csv': CSV,
  '.tsv': CSV,
  '.json': 'application/json',
  '.txt': PLAIN_TEXT,
};
const KNOWN_TYPES = new Set(Object.values(BY_EXTENSION));

/** One that a model can be given. */
export function isImage(mediaType: string): boolean {
  return mediaType.startsWith('image/') && mediaType in SIGNATURES;
}

/** What a file is: by its first bytes, or else by its name, and last by the type that its sender declared. */
export function mediaTypeOf(bytes: Buffer, name: string, declared = ''): string {
  const start = bytes.toString('latin1', 0, BYTES_LOOKED_AT);
  const signed = Object.keys(SIGNATURES).find((type) => SIGNATURES[type]?.test(start));
  const found = signed ?? (ZIP.test(start) ? officeTypeOf(bytes) : undefined);
  if (found) return found;
  if (COMPOUND_FILE.test(start) && bytes.includes('EncryptedPackage', 0, 'utf16le'))
    throw Unreadable.encrypted().toRefusal(name);
  if (COMPOUND_FILE.test(start) || PAGE_SOURCE.test(start)) throw unsupported(name);

  const byName = BY_EXTENSION[extname(name).toLowerCase()];
  const claimed = byName ?? (KNOWN_TYPES.has(declared) ? declared : PLAIN_TEXT);
  const isText = !MEDIA.test(declared) && (UTF_16.test(start) || !start.includes('\0'));
  // Multipart calls any part plain text that names no type.
  if (!byName && claimed === PLAIN_TEXT && !isText) throw unsupported(name);
  if (!bytes.length) throw Unreadable.empty().toRefusal(name);
  if (isImage(claimed)) {
    throw new Unreadable('damaged', 'it is damaged, or is not a PNG, JPEG, WebP or GIF image').toRefusal(name);
  }
  return claimed;
}

/** An archive lists its own parts last, after any document that it embeds. */
function officeTypeOf(bytes: Buffer): string | undefined {
  const places = Object.entries(MAIN_PARTS).map(([type, part]) => ({ type, at: bytes.lastIndexOf(part) }));
  return places.filter(({ at }) => at >= 0).sort((a, b) => b.at - a.at)[0]?.type;
}

function unsupported(name: string): Refusal {
  const kinds = 'PNG, JPEG, WebP, GIF, PDF, DOCX, XLSX, PPTX, EML or text';
  return new Refusal('unsupported', 'unsupported_file', `${JSON.stringify(name)} is not ${kinds}.`);
}
