import { basename, extname } from 'node:path';
import { cleanText, Refusal } from '#core';
import type { NewDocument } from './documents.js';
import { isDocumentUrl, MAX_TITLE_LENGTH } from './limits.js';

/** What a citation shows of a document. */
export type Label = Pick<NewDocument, 'title' | 'url'>;

interface Page {
  title?: string;
  url?: string;
  passages: string[];
}

/** A file's own title and link: from its front matter, or the title from its first heading or its name. */
export function ownLabelOf({ title, url, passages }: Page, name: string): Label {
  if (!passages.length)
    throw new Refusal('invalid', 'unreadable_file', 'It has only front matter or comments.', { cause: 'empty' });
  return {
    title: cleanText((title || basename(name, extname(name))).slice(0, MAX_TITLE_LENGTH)),
    url: isDocumentUrl(url) ? url : null,
  };
}
