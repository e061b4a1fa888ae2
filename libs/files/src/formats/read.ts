import { extname } from 'node:path';
import { cleanText } from '#core';
import { MAX_CHARACTERS } from '../limits.js';
import { codeBlock, withoutMarkup } from '../markdown/syntax.js';
import { CSV, DOCX, EMAIL, HTML, MARKDOWN, PDF, PLAIN_TEXT, PPTX, XLSX } from '../media-types.js';
import type { Document } from '../reading/messages.js';
import { Unreadable } from '../unreadable.js';
import { leaveOutRest, type LeftOut, PICTURES, type Reader } from './left-out.js';
import { textOf } from './text.js';

export const read: Reader = async (document, leftOut) => {
  const markdown = await parse(document, leftOut).catch((error: unknown) => {
    throw error instanceof Unreadable ? error : Unreadable.damaged();
  });
  if (!markdown.trim()) throw leftOut.has(PICTURES) ? Unreadable.scanned() : Unreadable.empty([...leftOut]);
  return cleanText(markdown).replace(/\r\n?/g, '\n').trimEnd();
};

/** As many whole lines as the limit takes, unless the last is a long one. */
export function startOf(text: string): string {
  const lineEnd = text.lastIndexOf('\n', MAX_CHARACTERS);
  return text.slice(0, lineEnd > MAX_CHARACTERS / 2 ? lineEnd : MAX_CHARACTERS).toWellFormed();
}

/** A parser is loaded when it is first needed. */
async function parse(document: Document, leftOut: LeftOut): Promise<string> {
  const { mediaType, bytes, name } = document;
  if (mediaType === PDF) return (await import('./pdf/pdf.js')).readPdf(document, leftOut);
  if (mediaType === DOCX) return (await import('./office/docx.js')).readDocx(bytes, leftOut);
  if (mediaType === XLSX) return (await import('./office/xlsx.js')).readXlsx(bytes, leftOut);
  if (mediaType === PPTX) return (await import('./office/pptx.js')).readPptx(document, leftOut);
  if (mediaType === EMAIL) return (await import('./email.js')).readEmail(bytes, leftOut, read);

  let text = textOf(document);
  if (mediaType === HTML) return (await import('./html/html.js')).readHtml(text, leftOut);
  // Before it is parsed, which takes far longer.
  if (document.mayCut && text.length > MAX_CHARACTERS) {
    leaveOutRest(document, leftOut, MAX_CHARACTERS, 'characters');
    text = startOf(text);
  }
  if (mediaType === CSV) return (await import('./csv.js')).readCsv(text);
  if (mediaType === MARKDOWN) return text;
  // People write headings in a note as in Markdown. In any other file, "#" begins a remark.
  return mediaType === PLAIN_TEXT && /^(?:\.txt)?$/i.test(extname(name)) ? withoutMarkup(text) : codeBlock(text);
}
