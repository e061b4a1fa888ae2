// The parser's items of text, placed on the page and parted where the page shows that they are not one.
import type { PDFPageProxy } from 'unpdf/pdfjs';
import { type Box, combined, commonest, gapBetween, type Matrix, type Span, uprightAt } from './geometry.js';
import type { Graphics } from './graphics.js';

export interface TextItem {
  str: string;
  transform: Matrix;
  width: number;
  fontName: string;
  /** The table's cell that holds it, in a PDF that tags them. */
  cell?: object;
}

interface Mark {
  type: string;
  id?: string;
}

interface TaggedNode {
  role?: string;
  id?: string;
  children?: TaggedNode[];
}

export interface Placed extends Span {
  text: string;
  baseline: number;
  size: number;
}

export type Word = Placed & { isStruck?: boolean; cell?: object };

const USUAL_WIDTH = 500;
const BLANK = /_{3,}|\.{5,}/;
/** A word's punctuation may stand outside the line that strikes it. */
const BETWEEN_WORDS = /(\s+|_{3,}|\.{5,}|[.,;:!?)]+(?=\s|$))/;

const angleOf = ({ transform: [a, b] }: TextItem): number => Math.round((Math.atan2(b, a) * 180) / Math.PI);

export async function itemsOf(page: PDFPageProxy): Promise<TextItem[]> {
  const content = (await page.getTextContent({ includeMarkedContent: true })).items as unknown as (TextItem | Mark)[];
  const cells = new Map<string | undefined, object>();
  const note = (node: TaggedNode, around?: object): void => {
    const cell = node.role === 'TD' || node.role === 'TH' ? node : around;
    if (cell && node.id) cells.set(node.id, cell);
    for (const child of node.children ?? []) note(child, cell);
  };
  if (content.some((item) => 'id' in item && item.id)) note((await page.getStructTree()) ?? {});
  const open: (object | undefined)[] = [];
  return content.flatMap((item) => {
    if ('str' in item) return { ...item, cell: open.at(-1) };
    if (item.type === 'endMarkedContent') open.pop();
    else open.push(cells.get(item.id) ?? open.at(-1));
    return [];
  });
}

/** For the way that most of a page's text runs. */
export function uprightFor(items: TextItem[]): Matrix {
  return uprightAt(commonest(items.map((item) => [angleOf(item), item.str.length])));
}

/** An item stays one word unless something is drawn across it, or it has blanks that `isForm` fills in. */
export function wordsOf(items: TextItem[], graphics: Graphics, isForm: boolean): Word[] {
  const lastPlaces = new Map<string, Placed>();
  return items.flatMap((item): Word[] => {
    const [, , c, d, left, baseline] = combined(uprightAt(angleOf(item)), item.transform);
    const whole: Word = {
      text: item.str,
      left,
      right: left + item.width,
      baseline,
      size: Math.hypot(c, d),
      cell: item.cell,
    };
    if (!item.str.trim()) return item.str ? [whole] : [];
    // Some programs make text bold by drawing it twice.
    const twin = lastPlaces.get(item.str);
    lastPlaces.set(item.str, whole);
    if (twin && Math.hypot(twin.left - left, twin.baseline - baseline) < 0.1 * whole.size) return [];

    const strikes = graphics.rules.filter((rule) => strikesThrough(rule, whole));
    const hasBlanks = isForm && BLANK.test(item.str);
    if (!strikes.length && !hasBlanks && !graphics.borders.some((border) => divides(border, whole))) return [whole];
    const words = parted(whole, (sign) => graphics.widths.get(item.fontName + sign) ?? USUAL_WIDTH);
    return words
      .filter(({ text }) => !hasBlanks || !BLANK.test(text))
      .map((word) => {
        const middle = (word.left + word.right) / 2;
        return { ...word, isStruck: strikes.some((rule) => rule.left <= middle && middle <= rule.right) };
      });
  });
}

/** Whether a border runs through this text, from top to bottom. */
export function divides(border: Box, { left, right, baseline, size }: Placed): boolean {
  return left < border.right && border.left < right && border.top < baseline - size / 2 && border.bottom > baseline;
}

/** A PDF has no struck text: it has text, and a line that happens to cross it. */
function strikesThrough(rule: Box, text: Placed): boolean {
  const height = (text.baseline - (rule.top + rule.bottom) / 2) / text.size;
  return height > 0.15 && height < 0.55 && gapBetween(rule, text) < 0;
}

function parted(whole: Word, widthOfSign: (sign: string) => number): Word[] {
  const widthOf = (text: string): number => [...text].reduce((total, sign) => total + widthOfSign(sign), 0);
  const scale = (whole.right - whole.left) / (widthOf(whole.text) || 1);
  let right = whole.left;
  return whole.text
    .split(BETWEEN_WORDS)
    .filter(Boolean)
    .map((text) => {
      const left = right;
      right += scale * widthOf(text);
      return { ...whole, text, left, right };
    });
}
