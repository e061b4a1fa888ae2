import { extractText, getDocumentProxy } from 'unpdf';
import { MAX_PAGES } from '../limits.js';
import { Unreadable } from './unreadable.js';

/** The text in the order in which it was drawn, which is column by column in what word processors save. */
export async function readPdf(bytes: Buffer): Promise<string> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch((error: Error) => {
    throw error.name === 'PasswordException' ? Unreadable.encrypted() : error;
  });
  try {
    if (pdf.numPages > MAX_PAGES) throw Unreadable.tooLarge(`it has over ${MAX_PAGES} pages`);
    const { text: pages } = await extractText(pdf);
    if (pages.some((page) => page.trim())) {
      return pages.map((page, index) => page.trim() || `[Page ${index + 1} has no text.]`).join('\n\n');
    }
    if (bytes.includes('/Image')) throw Unreadable.scanned();
    return '';
  } finally {
    await pdf.loadingTask.destroy();
  }
}
