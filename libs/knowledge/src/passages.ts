import { MAX_PASSAGE_LENGTH, MAX_TITLE_LENGTH } from './limits.js';

export interface Passage {
  /** The last heading before it, unless it begins with its own. */
  heading: string;
  text: string;
}

/** A passage ends at the first heading after this many characters, or the first empty line after `SHORTEST`. */
const SHORTEST_SECTION = 200;
const SHORTEST = 500;

const HEADING = /^#{1,6} +(.+)/gm;
/** Where to cut a paragraph that is too long, best first. A line's end comes second, since a PDF has one anywhere. */
const CUTS = [/[.!?؟।]["'”’)]?\s|[。！？]/g, /\n/g, /\s/g];

/** Cuts a text where its own structure does, and loses nothing but the white space at the cuts. */
export function* passagesIn(document: string): Generator<Passage> {
  let heading = '';
  const nonSpace = /\S/g;
  for (let start = nonSpace.exec(document); start; start = nonSpace.exec(document)) {
    // One more character shows whether the text goes on.
    const ahead = document.slice(start.index, start.index + MAX_PASSAGE_LENGTH + 1);
    const text = ahead.slice(0, lengthOfNext(ahead)).trimEnd();
    const headings = [...text.matchAll(HEADING)];
    yield { heading: headings[0]?.index === 0 ? '' : heading, text };
    heading = headings.at(-1)?.[1]?.slice(0, MAX_TITLE_LENGTH).toWellFormed() ?? heading;
    nonSpace.lastIndex = start.index + text.length;
  }
}

function lengthOfNext(ahead: string): number {
  const natural = Math.min(firstAfter(ahead, SHORTEST_SECTION, /\n#{1,6} /), firstAfter(ahead, SHORTEST, /\n[ \t]*\n/));
  if (Math.min(natural, ahead.length) <= MAX_PASSAGE_LENGTH) return Math.min(natural, ahead.length);
  const allowed = ahead.slice(0, MAX_PASSAGE_LENGTH);
  for (const cut of CUTS) {
    const last = [...allowed.matchAll(cut)].at(-1);
    if (last && last.index >= SHORTEST) return last.index + last[0].length;
  }
  return allowed.isWellFormed() ? allowed.length : allowed.length - 1;
}

function firstAfter(text: string, offset: number, pattern: RegExp): number {
  const found = text.slice(offset).search(pattern);
  return found < 0 ? Infinity : offset + found;
}
