import { joinRuns, type Look } from '../../markdown/syntax.js';
import { around, type Box, gapBetween } from './geometry.js';
import { divides, type Placed, type Word } from './items.js';

/** Text on one line with no wide gap or border in it: a line of a paragraph, or of a cell. */
export type Piece = Placed;

// As shares of the size of the text.
const NARROWEST_SPACE = 0.15;
const WIDEST_SPACE = 0.7;
const LARGEST_SCRIPT = 0.85;

export function isLevelWith(a: Piece, b: Piece): boolean {
  return Math.abs(a.baseline - b.baseline) < 0.4 * Math.min(a.size, b.size);
}

/** In the order in which they were drawn, which is column by column in what word processors save. */
export function piecesOf(words: Word[], borders: Box[]): Piece[] {
  const pieces: (Word & { runs: (Look & { text: string })[] })[] = [];
  let hasSpace = false;
  for (const word of words) {
    if (!word.text.trim()) {
      hasSpace = true;
      continue;
    }
    const last = pieces.at(-1);
    if (!last || !continues(last, word, borders)) pieces.push({ ...word, runs: [word] });
    else {
      const isApart = hasSpace || gapBetween(last, word) > NARROWEST_SPACE * last.size;
      if (isApart) last.runs.push({ text: ' ', isStruck: word.isStruck && last.runs.at(-1)?.isStruck });
      last.runs.push({ ...word, script: scriptOf(word, last) });
      Object.assign(last, around(last, word), { size: Math.max(last.size, word.size) });
    }
    hasSpace = false;
  }
  return pieces.map(({ runs, left, right, baseline, size }) => ({
    text: joinRuns(runs).trim(),
    left,
    right,
    baseline,
    size,
  }));
}

function continues(line: Word, word: Word, borders: Box[]): boolean {
  if (line.cell !== word.cell || !(isLevelWith(line, word) || scriptOf(word, line))) return false;
  // A word's place within an item is only estimated, so the border may seem to touch it.
  const between = { ...word, left: line.right - line.size / 3, right: word.left + word.size / 3 };
  const isDivided =
    gapBetween(line, word) > NARROWEST_SPACE * line.size && borders.some((border) => divides(border, between));
  return !isDivided && gapBetween(line, word) <= WIDEST_SPACE * Math.max(line.size, word.size);
}

function scriptOf(small: Piece, line: Piece): Look['script'] {
  const rise = (line.baseline - small.baseline) / line.size;
  if (small.size > LARGEST_SCRIPT * line.size || Math.abs(rise) < 0.05 || Math.abs(rise) > 0.7) return undefined;
  return rise > 0 ? 'super' : 'sub';
}
