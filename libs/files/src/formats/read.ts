import { extname } from 'node:path';
import { cleanText } from '#core';
import { codeBlock, withoutMarkup } from '../markdown/syntax.js';
import { CSV, DOCX, EMAIL, HTML, MARKDOWN, PDF, PLAIN_TEXT, PPTX, XLSX } from '../media-types.js';
import type { Document } from '../reading/messages.js';
import { Unreadable } from '../unreadable.js';
import { type LeftOut, PICTURES, type Reader } from './left-out.js';
import { textOf } from './text.js';

export const read: Reader = async (document, leftOut) => {
  const markdown = await parse(document, leftOut).catch((error: unknown) => {
    throw error instanceof Unreadable ? error : Unreadable.damaged();
  });
  if (!markdown.trim()) throw leftOut.has(PICTURES) ? Unreadable.scanned() : Unreadable.empty([...leftOut]);
  return cleanText(markdown).replace(/\r\n?/g, '\n').trimEnd();
};

/** A parser is loaded when it is first needed. */
async function parse(document: Document, leftOut: LeftOut): Promise<string> {
  const { mediaType, bytes, name } = document;
  if (mediaType === PDF) return (await import('./pdf/pdf.js')).readPdf(bytes, leftOut);
  if (mediaType === DOCX) return (await import('./office/docx.js')).readDocx(bytes, leftOut);
  if (mediaType === XLSX) return (await import('./office/xlsx.js')).readXlsx(bytes, leftOut);
  if (mediaType === PPTX) return (await import('./office/pptx.js')).readPptx(bytes, leftOut);
  if (mediaType === EMAIL) return (await import('./email.js')).readEmail(bytes, leftOut, read);

  const text = textOf(document);
  if (mediaType === HTML) return (await import('./html/html.js')).readHtml(text, leftOut);
  if (mediaType === CSV) return (await import('./csv.js')).readCsv(text);
  if (mediaType === MARKDOWN) return text;
  // People write headings in a note as in Markdown. In any other file, "#" begins a remark.
  return mediaType === PLAIN_TEXT && /^(?:\.txt)?$/i.test(extname(name)) ? withoutMarkup(text) : codeBlock(text);
}
