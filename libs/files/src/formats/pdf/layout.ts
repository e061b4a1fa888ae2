import { heading, joinBlocks, paragraph } from '../../markdown/syntax.js';
import { isFigure } from '../../markdown/table.js';
import { commonest } from './geometry.js';
import { isLevelWith, type Piece } from './pieces.js';
import { DrawnTable, tablesAmong } from './tables.js';

// In sizes of the text.
const WIDEST_LINE_GAP = 1.8;
const SHORTEST_COLUMN = 8;
const SMALLEST_HEADING = 1.15;

const SHORTEST_PROSE_LINE = 30;
const LONGEST_HEADING = 150;
const DEEPEST_HEADING = 6;

/** Writes a document's pages, in order, as paragraphs, headings and tables. */
export class Layout {
  /** Largest first. */
  private readonly headingSizes: number[];
  private lastTable?: DrawnTable;

  constructor(allPieces: Piece[]) {
    const bodySize = commonest(allPieces.map(({ size, text }) => [Math.round(size), text.length]));
    const sizes = new Set(allPieces.map(({ size }) => Math.round(size)));
    this.headingSizes = [...sizes].filter((size) => size >= SMALLEST_HEADING * bodySize).sort((a, b) => b - a);
  }

  page(pieces: Piece[]): string {
    return joinBlocks(proseColumnsOf(pieces).flatMap((column) => this.blocksOf(column)));
  }

  private blocksOf(pieces: Piece[]): string[] {
    const tables = tablesAmong(pieces, this.lastTable);
    this.lastTable = tables.at(-1) ?? this.lastTable;
    const tableOf = new Map(tables.flatMap((table) => table.lines.flat().map((piece) => [piece, table] as const)));
    const blocks = new Set<DrawnTable | Piece[]>();
    let lines: Piece[] = [];
    for (const piece of pieces) {
      const table = tableOf.get(piece);
      if (table || this.startsBlock(piece, lines.at(-1))) lines = [];
      if (!table) lines.push(piece);
      blocks.add(table ?? lines);
    }
    return [...blocks].map((block) => (block instanceof DrawnTable ? block.toMarkdown() : this.text(block)));
  }

  private startsBlock(piece: Piece, above: Piece | undefined): boolean {
    if (!above || isLevelWith(above, piece)) return false;
    return (
      piece.baseline - above.baseline > WIDEST_LINE_GAP * piece.size || this.levelOf(piece) !== this.levelOf(above)
    );
  }

  private text(pieces: Piece[]): string {
    const gapBefore = (piece: Piece, index: number): string =>
      index === 0 ? '' : isLevelWith(pieces[index - 1] as Piece, piece) ? ' ' : '\n';
    const text = pieces.map((piece, index) => gapBefore(piece, index) + piece.text).join('');
    const level = this.levelOf(pieces[0] as Piece);
    const isHeading = level && text.length <= LONGEST_HEADING && /\p{L}{2}/u.test(text) && !isFigure(text);
    return isHeading ? heading(level, text) : paragraph(text);
  }

  /** 0 for the body's text. */
  private levelOf({ size }: Piece): number {
    return Math.min(this.headingSizes.indexOf(Math.round(size)) + 1, DEEPEST_HEADING);
  }
}

/** Parts a page where its prose goes on at the top of another column, so that no table is looked for across them. */
function proseColumnsOf(pieces: Piece[]): Piece[][] {
  const descents: Piece[][] = [];
  for (const [index, piece] of pieces.entries()) {
    const rise = (pieces[index - 1]?.baseline ?? Infinity) - piece.baseline;
    if (rise > SHORTEST_COLUMN * piece.size) descents.push([]);
    descents.at(-1)?.push(piece);
  }
  const columns: Piece[][] = [];
  for (const [index, descent] of descents.entries()) {
    const isApart = !index || (isProse(descent) && isProse(descents[index - 1] as Piece[]));
    columns.push(isApart ? descent : [...(columns.pop() as Piece[]), ...descent]);
  }
  return columns;
}

function isProse(pieces: Piece[]): boolean {
  const lengthOf = (some: Piece[]): number => some.reduce((total, { text }) => total + text.length, 0);
  return lengthOf(pieces.filter(({ text }) => text.length >= SHORTEST_PROSE_LINE)) > lengthOf(pieces) / 2;
}
