import { joinRuns, type Look } from '../../markdown/syntax.js';
import { around, type Box, combined, commonest, gapBetween, type Matrix, type Span, uprightAt } from './geometry.js';
import type { Graphics } from './graphics.js';

/** As the parser gives it. */
export interface TextItem {
  str: string;
  transform: Matrix;
  width: number;
  fontName: string;
}

/** Text on one line with no wide gap in it: a line of a paragraph, or of a cell. */
export interface Piece extends Span {
  text: string;
  baseline: number;
  size: number;
}

type Run = Look & { text: string };

// As shares of the size of the text.
const NARROWEST_SPACE = 0.15;
const WIDEST_SPACE = 0.9;
const LARGEST_SCRIPT = 0.85;
const USUAL_WIDTH = 500;

const angleOf = ({ transform: [a, b] }: TextItem): number => Math.round((Math.atan2(b, a) * 180) / Math.PI);

export function isLevelWith(a: Piece, b: Piece): boolean {
  return Math.abs(a.baseline - b.baseline) < 0.4 * Math.min(a.size, b.size);
}

/** For the way that most of a page's text runs. */
export function uprightFor(items: TextItem[]): Matrix {
  return uprightAt(commonest(items.map((item) => [angleOf(item), item.str.length])));
}

/** In the order in which they were drawn, which is column by column in what word processors save. */
export function piecesOf(items: TextItem[], graphics: Graphics): Piece[] {
  const pieces: (Piece & { runs: Run[] })[] = [];
  let hasSpace = false;
  for (const item of items) {
    if (!item.str.trim()) {
      hasSpace ||= item.str !== '';
      continue;
    }
    const [, , c, d, left, baseline] = combined(uprightAt(angleOf(item)), item.transform);
    const placed: Piece = { text: item.str, left, right: left + item.width, baseline, size: Math.hypot(c, d) };
    const last = pieces.at(-1);
    const script = last && scriptOf(placed, last);
    const runs = wordsOf(placed, item.fontName, graphics).map((word) => ({ ...word, script }));
    const gap = last ? gapBetween(last, placed) / Math.max(last.size, placed.size) : Infinity;
    if (!last || gap > WIDEST_SPACE || !(script || isLevelWith(last, placed)))
      pieces.push({ ...placed, runs: runs.map((run) => ({ ...run, script: undefined })) });
    else {
      if (hasSpace || gap > NARROWEST_SPACE) last.runs.push({ text: ' ' });
      last.runs.push(...runs);
      Object.assign(last, around(last, placed), { size: Math.max(last.size, placed.size) });
    }
    hasSpace = false;
  }
  return pieces.map(({ runs, ...piece }) => ({ ...piece, text: joinRuns(runs).trim() }));
}

function scriptOf(small: Piece, line: Piece): Look['script'] {
  const rise = (line.baseline - small.baseline) / line.size;
  if (small.size > LARGEST_SCRIPT * line.size || Math.abs(rise) < 0.05 || Math.abs(rise) > 0.7) return undefined;
  return rise > 0 ? 'super' : 'sub';
}

/** A PDF has no struck text: it has text, and a line that happens to cross it. */
function wordsOf(piece: Piece, font: string, { rules, widths }: Graphics): Run[] {
  const crosses = (rule: Box): boolean => {
    const height = (piece.baseline - (rule.top + rule.bottom) / 2) / piece.size;
    return height > 0.15 && height < 0.55 && gapBetween(rule, piece) < 0;
  };
  const strikes = rules.filter(crosses);
  if (!strikes.length) return [{ text: piece.text }];
  const widthOf = (text: string): number =>
    [...text].reduce((total, sign) => total + (widths.get(font + sign) ?? USUAL_WIDTH), 0);
  const scale = (piece.right - piece.left) / (widthOf(piece.text) || 1);
  let left = piece.left;
  // A word's punctuation may stand outside the line.
  return piece.text
    .split(/(\s+|[.,;:!?)]+(?=\s|$))/)
    .filter(Boolean)
    .map((text) => {
      const middle = left + (scale * widthOf(text)) / 2;
      left += scale * widthOf(text);
      return { text, isStruck: strikes.some((rule) => rule.left <= middle && middle <= rule.right) };
    });
}
