import type { Document } from '../reading/messages.js';
import { Unreadable } from '../unreadable.js';

/** What a reader could not give, or what the document itself does not show. Each completes "Left out: ". */
export type LeftOut = Set<string>;

/** Gives a document as Markdown, and adds to `leftOut` what it could not give. It throws only `Unreadable`. */
export type Reader = (document: Document, leftOut: LeftOut) => Promise<string>;

export const PICTURES = 'pictures';
export const LINKS = 'the addresses of links';

const THE_REST = 'all after its first';
const MOST_NAMED = 10;

/** For a document that is over a limit. It is refused, unless its start will do. */
export function leaveOutRest(
  { mayCut }: Pick<Document, 'mayCut'>,
  leftOut: LeftOut,
  limit: number,
  unit: string,
): void {
  if (!mayCut) throw Unreadable.tooLarge(`it has over ${limit} ${unit}`);
  leftOut.add(restAfter(limit, unit));
}

export function restAfter(count: number, unit: string): string {
  return `${THE_REST} ${count} ${unit}`;
}

export function isTheRest(part: string): boolean {
  return part.startsWith(THE_REST);
}

/** Such as "page 2" or "pages 2, 5 and 9". */
export function named(noun: string, names: (string | number)[]): string {
  const rest = names.length > MOST_NAMED ? [`${names.length - MOST_NAMED} more`] : [];
  const list = new Intl.ListFormat('en-GB').format([...names.slice(0, MOST_NAMED).map(String), ...rest]);
  return `${noun}${names.length > 1 ? 's' : ''} ${list}`;
}
