import { getDocumentProxy } from 'unpdf';
import type { PDFDocumentProxy, PDFPageProxy } from 'unpdf/pdfjs';
import { MAX_PAGES } from '../../limits.js';
import { joinBlocks } from '../../markdown/syntax.js';
import { Unreadable } from '../../unreadable.js';
import type { Document } from '../../reading/messages.js';
import { leaveOutRest, type LeftOut, named, PICTURES } from '../left-out.js';
import { type Annotation, commentsOf, strikesOf, withValues } from './annotations.js';
import { graphicsOf } from './graphics.js';
import { itemsOf, uprightFor, wordsOf } from './items.js';
import { Layout } from './layout.js';
import { type Piece, piecesOf } from './pieces.js';

interface PdfPage {
  pieces: Piece[];
  comments: string[];
  pictured: number;
}

/** The share of a page above which its picture may well be a scan, with only a stamp as text. */
const MOSTLY = 0.5;

export async function readPdf(document: Document, leftOut: LeftOut): Promise<string> {
  const { bytes } = document;
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, maxImageSize: 0 }).catch((error: Error) => {
    throw error.name === 'PasswordException' ? Unreadable.encrypted() : error;
  });
  try {
    if (pdf.numPages > MAX_PAGES) leaveOutRest(document, leftOut, MAX_PAGES, 'pages');
    const pages: PdfPage[] = [];
    for (let number = 1; number <= Math.min(pdf.numPages, MAX_PAGES); number += 1)
      pages.push(await readPage(await pdf.getPage(number)));
    if (!pages.some(({ pieces }) => pieces.length))
      throw Buffer.from(bytes).includes('/Image') || pages.some(({ pictured }) => pictured)
        ? Unreadable.scanned()
        : Unreadable.empty();
    notePages(pages, leftOut);
    await noteAdditions(pdf, leftOut);
    const layout = new Layout(pages.flatMap(({ pieces }) => pieces));
    return joinBlocks(
      pages.flatMap(({ pieces, comments }, index) => [
        layout.page(pieces) || `[Page ${index + 1} has no text.]`,
        ...comments,
      ]),
    );
  } finally {
    await pdf.loadingTask.destroy();
  }
}

async function readPage(page: PDFPageProxy): Promise<PdfPage> {
  const items = await itemsOf(page);
  const annotations = (await page.getAnnotations()) as Annotation[];
  const upright = uprightFor(items);
  const graphics = await graphicsOf(page, upright);
  page.cleanup();
  graphics.rules.push(...strikesOf(annotations, upright));
  const isForm = annotations.some(({ subtype }) => subtype === 'Widget');
  const printed = piecesOf(wordsOf(items, graphics, isForm), graphics.borders);
  return {
    pieces: withValues(printed, annotations, upright),
    comments: commentsOf(annotations),
    pictured: graphics.pictured,
  };
}

function notePages(pages: PdfPage[], leftOut: LeftOut): void {
  const note = (test: (page: PdfPage) => boolean, describe: (pages: string) => string): void => {
    const numbers = pages.flatMap((page, index) => (test(page) ? index + 1 : []));
    if (numbers.length) leftOut.add(describe(named('page', numbers)));
  };
  const withText = (page: PdfPage): number => (page.pieces.length ? page.pictured : 0);
  note(
    ({ pieces }) => !pieces.length,
    (some) => `${some}, scanned or with no text`,
  );
  note(
    (page) => withText(page) > MOSTLY,
    (some) => `the picture or scan that fills ${some}`,
  );
  note(
    (page) => withText(page) > 0 && withText(page) <= MOSTLY,
    (some) => `${PICTURES} on ${some}`,
  );
}

async function noteAdditions(pdf: PDFDocumentProxy, leftOut: LeftOut): Promise<void> {
  const attachments = ((await pdf.getAttachments()) ?? {}) as Record<string, { filename: string }>;
  for (const { filename } of Object.values(attachments)) leftOut.add(`the attachment ${JSON.stringify(filename)}`);
  const info = (await pdf.getMetadata()).info as { IsXFAPresent?: boolean; IsAcroFormPresent?: boolean };
  if (info.IsXFAPresent && !info.IsAcroFormPresent) leftOut.add('its XFA form, which only Adobe Reader shows');
}
