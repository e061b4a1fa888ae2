import { cleanText } from '#core';
import type { Page } from '../reading/messages.js';
import { frontMatterOf } from './front-matter.js';
import { passagesIn } from './passages.js';
import { shownIn } from './shown.js';

/** What a knowledge base takes from a document. */
export function splitPage(markdown: string): Page {
  const { fields, body } = frontMatterOf(markdown.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'));
  const { firstHeading, passages } = passagesIn(shownIn(body));
  const [title, url] = [fields.title, fields.url].map((field) =>
    typeof field === 'string' ? cleanText(field).trim() : '',
  );
  return { title: title || firstHeading, url, passages };
}
