import { MAX_CELLS } from '../limits.js';
import { Unreadable } from '../unreadable.js';
import { joinBlocks, oneLine, paragraph, withoutMarkup } from './syntax.js';

export interface Cell {
  text: string;
}

/** A merged cell is the same object in each place that it covers. */
export type Row = (Cell | undefined)[];

/** An amount, a date or the like, which a column's name is not. */
export function isFigure(text: string): boolean {
  return /\d/.test(text) && !/\p{L}{4}/u.test(text) && !/^\p{L}{1,3}\d{1,2}$/u.test(text);
}

export function checkTableSize(rows: number, columns: number): void {
  if (rows * columns > MAX_CELLS) throw Unreadable.tooLarge(`it has a table of over ${MAX_CELLS} cells`);
}

export function filledCells(row: Row): Cell[] {
  return [...new Set(row)].filter((cell): cell is Cell => Boolean(cell?.text.trim()));
}

export function asLine(row: Row): string {
  const texts = filledCells(row).map(({ text }) => oneLine(text));
  return paragraph(texts.join(' | '));
}

/** Each row stands by itself: a merged cell is repeated under every heading, and in every row, that it covers. */
export function table(allRows: Row[], declaredHeaderRows = 0): string {
  const rows = allRows.filter((row) => filledCells(row).length);
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  checkTableSize(rows.length, width);
  const start = rows.findIndex((row) => width === 1 || !row[0] || row[0] !== row[width - 1]);
  if (start < 0) return joinBlocks(rows.map(asLine));

  let end = Math.max(start + 1, declaredHeaderRows < rows.length ? declaredHeaderRows : 0);
  while (end < rows.length - 1 && isDividedBy(rows[end - 1] as Row, rows[end] as Row)) end += 1;
  const headerRows = rows.slice(start, end);
  const columns = Array.from({ length: width }, (_, column) => column);
  const nameOf = (column: number): string[] =>
    filledCells(headerRows.map((row) => row[column])).map(({ text }) => text);
  const lines = [
    columns.map((column) => nameOf(column).join(' / ')),
    columns.map(() => '---'),
    // A label such as "Total" may run on under columns that are not its own.
    ...rows
      .slice(end)
      .map((row) => columns.map((column) => (column && row[column] === row[0] ? '' : row[column]?.text))),
  ];
  return joinBlocks([...rows.slice(0, start).map(asLine), lines.map(tableLine).join('\n')]);
}

/** Whether `below` names the parts of a heading in `above`, as "Net" and "Gross" do under "2026". */
function isDividedBy(above: Row, below: Row): boolean {
  const isDivided = (cell: Cell | undefined, column: number): boolean =>
    Boolean(cell?.text.trim()) && cell === above[column + 1] && below[column] !== below[column + 1];
  const isUnderCorner = !below[0]?.text.trim() || below[0] === above[0];
  return above.some(isDivided) && (isUnderCorner || !below.some((cell) => cell && isFigure(cell.text)));
}

function tableLine(texts: (string | undefined)[]): string {
  const cells = texts.map((text = '') => withoutMarkup(oneLine(text)).replace(/\\?\|/g, '\\|'));
  return `|${cells.map((cell) => (cell ? ` ${cell} ` : ' ')).join('|')}|`;
}
