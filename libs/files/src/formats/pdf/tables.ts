// A PDF has no tables: it has pieces of text that happen to line up.
import { isFigure, type Row, table } from '../../markdown/table.js';
import { around, gapBetween, type Span } from './geometry.js';
import { isLevelWith, type Piece } from './pieces.js';

/** Pieces that are level with each other, from left to right. */
type Line = Piece[];

/** In sizes of the text. */
const WIDEST_ROW_GAP = 4;
const LIST_MARKER_OR_LABEL = /^(?:[^\p{L}\p{N}]|\(?\w{1,3}[.)]|\d{1,2}(?:\.\d{1,2})+\.?|\[[ x]\]|.*:)$/u;

export class DrawnTable {
  readonly lines: Line[] = [];
  private columns: Span[] = [];
  /** The first line, or that of the table which this one continues. */
  private header?: Line;

  /** The rest of `earlier`, after a page's end or a subtitle, if this line is one of its rows. */
  static continuing(earlier: DrawnTable | undefined, line: Line): DrawnTable | undefined {
    if (!earlier || earlier.columns.length < 3 || !isWords(earlier.header ?? []) || isWords(line)) return undefined;
    const overlapsOne = (piece: Piece): boolean => earlier.overlapped(piece).length === 1;
    if (!earlier.hasRoomFor(line) || line.filter(overlapsOne).length < Math.max(2, line.length - 1)) return undefined;
    return Object.assign(new DrawnTable(), { columns: earlier.columns, header: earlier.header });
  }

  add(line: Line): void {
    this.header ??= line;
    this.lines.push(line);
    // A line of a paragraph or a title makes no column, and widens none.
    for (const piece of line.length > 1 ? line : []) {
      const [column, another] = this.overlapped(piece);
      if (another) continue;
      this.columns = [...this.columns.filter((other) => other !== column), around(column ?? piece, piece)];
      this.columns.sort((a, b) => a.left - b.left);
    }
  }

  takes(line: Line): boolean {
    const [first] = line as [Piece];
    const [above] = this.lines.at(-1) as [Piece];
    const isPlainRow = line.length > 2 && line.length <= this.columns.length && !isWords(line);
    if (first.baseline - above.baseline > (isPlainRow ? 3 : 1) * WIDEST_ROW_GAP * first.size) return false;
    if (line.length === 1) return this.overlapped(first).length === 1;
    // A header may leave its first cell empty.
    const allowed = this.columns.length + Number(this.lines.length === 1 && isWords(this.lines[0] as Line));
    const isNewHeader = isWords(line) && line.length > allowed;
    return !isNewHeader && this.hasRoomFor(line);
  }

  /** Gives back the lines at its end that are the start of the text below it. */
  trim(): void {
    const isText = ([piece, another]: Line): boolean => !another && this.columnOf(piece as Piece) === 0;
    while (this.lines.length && isText(this.lines.at(-1) as Line)) this.lines.pop();
  }

  /** Two columns of prose line up too, but are drawn one after the other. `order` is that of drawing. */
  isReal(order: Map<Piece, number>): boolean {
    const full = this.lines.filter((line) => line.length > 1);
    if (this.header !== this.lines[0]) return true;
    const isList = full.every(([first, , third]) => !third && LIST_MARKER_OR_LABEL.test(first?.text ?? ''));
    if (full.length < 2 || isList) return false;
    const drawn = full.flat().sort((a, b) => (order.get(a) ?? 0) - (order.get(b) ?? 0));
    const returns = drawn.filter(
      (piece, index) => index && this.columnOf(piece) < this.columnOf(drawn[index - 1] as Piece),
    );
    return returns.length >= full.length / 4 || full.filter((line) => !isWords(line)).length >= full.length / 2;
  }

  toMarkdown(): string {
    const lines = this.header === this.lines[0] ? this.lines : [this.header as Line, ...this.lines];
    const rows = lines.map((line): Row => {
      const texts = this.columns.map((_, column) => line.filter((piece) => this.columnOf(piece) === column));
      return texts.map((pieces) => ({ text: pieces.map(({ text }) => text).join(' ') }));
    });
    return table(withHeadingsOverValues(rows));
  }

  private hasRoomFor(line: Line): boolean {
    const taken = line.flatMap((piece) => this.overlapped(piece).slice(0, 1));
    return new Set(taken).size === taken.length;
  }

  private overlapped(piece: Piece): Span[] {
    return this.columns.filter((column) => gapBetween(column, piece) < 0);
  }

  private columnOf(piece: Piece): number {
    return this.columns.findIndex((column) => gapBetween(column, piece) <= 0);
  }
}

/** `earlier` is the last table before these pieces. */
export function tablesAmong(pieces: Piece[], earlier: DrawnTable | undefined): DrawnTable[] {
  const order = new Map(pieces.map((piece, index) => [piece, index]));
  const tables: DrawnTable[] = [];
  let current: DrawnTable | undefined;
  const close = (): void => {
    current?.trim();
    if (current?.isReal(order)) tables.push(current);
    current = undefined;
  };
  for (const line of linesOf(pieces)) {
    // A page's own header has fewer parts than the rows below it.
    const isBelowTitle = current?.lines.every((above) => isWords(above) && above.length < line.length);
    const rest = (): DrawnTable | undefined => DrawnTable.continuing(tables.at(-1) ?? earlier, line);
    if (!current?.takes(line) || (isBelowTitle && rest())) close();
    if (line.length > 1) current ??= rest() ?? new DrawnTable();
    current?.add(line);
  }
  close();
  return tables;
}

function linesOf(pieces: Piece[]): Line[] {
  const lines: Line[] = [];
  for (const piece of pieces.toSorted((a, b) => a.baseline - b.baseline)) {
    const line = lines.at(-1);
    if (line && isLevelWith(line[0] as Piece, piece)) line.push(piece);
    else lines.push([piece]);
  }
  return lines.map((line) => line.sort((a, b) => a.left - b.left));
}

function isWords(line: Line): boolean {
  return !line.some(({ text }) => isFigure(text));
}

/** A heading set to the left and amounts set to the right do not overlap, and so came out as two columns. */
function withHeadingsOverValues([header = [], ...body]: Row[]): Row[] {
  const hasValues = (column: number): boolean => body.some((row) => row[column]?.text);
  for (let column = 0; column < header.length; column += 1) {
    if (header[column]?.text) continue;
    const lone = [column - 1, column + 1].find((beside) => header[beside]?.text && !hasValues(beside));
    if (lone !== undefined) [header[column], header[lone]] = [header[lone], undefined];
  }
  const isUsed = header.map((cell, column) => Boolean(cell?.text) || hasValues(column));
  return [header, ...body].map((row) => row.filter((_, column) => isUsed[column]));
}
