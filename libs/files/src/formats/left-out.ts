import type { Document } from '../reading/messages.js';

/** What a reader could not give, or what the document itself does not show. Each completes "Left out: ". */
export type LeftOut = Set<string>;

/** Gives a document as Markdown, and adds to `leftOut` what it could not give. It throws only `Unreadable`. */
export type Reader = (document: Document, leftOut: LeftOut) => Promise<string>;

export const PICTURES = 'pictures';
export const LINKS = 'the addresses of links';

const MOST_NAMED = 10;

/** Such as "page 2" or "pages 2, 5 and 9". */
export function named(noun: string, names: (string | number)[]): string {
  const rest = names.length > MOST_NAMED ? [`${names.length - MOST_NAMED} more`] : [];
  const list = new Intl.ListFormat('en-GB').format([...names.slice(0, MOST_NAMED).map(String), ...rest]);
  return `${noun}${names.length > 1 ? 's' : ''} ${list}`;
}
