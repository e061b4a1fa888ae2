import { type Element, isTag } from 'domhandler';
import { type Cell, checkTableSize, filledCells, type Row } from '../../markdown/table.js';

/** As browsers have it. */
const MOST_COLUMNS_SPANNED = 1000;
const SECTIONS = ['thead', 'tbody', 'tfoot'];

export interface Grid {
  rows: Row[];
  headerRows: number;
}

/** Puts each cell of a table in the places that it covers. `isShown` and `textOf` are asked of its own elements only. */
export function gridOf(
  table: Element,
  isShown: (element: Element) => boolean,
  textOf: (cell: Element) => string,
): Grid {
  const within = (parent: Element, ...names: string[]): Element[] =>
    parent.children.filter(isTag).filter((child) => names.includes(child.name) && isShown(child));
  const grid: Grid = { rows: [], headerRows: 0 };
  for (const section of SECTIONS.flatMap((name) => within(table, name))) {
    const lines = within(section, 'tr');
    const rows = lines.map((): Row => []);
    for (const [index, line] of lines.entries()) {
      let column = 0;
      for (const element of within(line, 'td', 'th')) {
        while (rows[index]?.[column]) column += 1;
        const { rowspan = '', colspan = '' } = element.attribs;
        const height = rowspan === '0' ? Infinity : span(rowspan);
        const end = column + Math.min(span(colspan), MOST_COLUMNS_SPANNED);
        checkTableSize(rows.length, end);
        const cell: Cell = { text: textOf(element) };
        for (const row of rows.slice(index, index + height)) {
          row.length = Math.max(row.length, end);
          row.fill(cell, column, end);
        }
      }
    }
    for (const row of rows) grid.rows.push(row);
    if (section.name === 'thead') grid.headerRows += rows.length;
  }
  return grid;
}

/** Mails and old pages use tables to arrange their parts, which then have no columns to keep. */
export function isLayout(rows: Row[], headerRows: number): boolean {
  const firstColumns = rows.flatMap((row) => filledCells(row).map((cell) => row.indexOf(cell)));
  if (new Set(firstColumns).size < 2) return true;
  const [first = [], ...rest] = rows.map(filledCells);
  const holds = (start: RegExp, cells: Cell[]): boolean => cells.some(({ text }) => start.test(text));
  const hasHeader =
    headerRows > 0 || (first.length > 1 && rest.some(({ length }) => length > 1) && !holds(/^\| /m, first));
  return !hasHeader && holds(/^(?:#{1,6}|\|) /m, [first, ...rest].flat());
}

function span(attribute: string): number {
  return Math.max(parseInt(attribute, 10) || 1, 1);
}
