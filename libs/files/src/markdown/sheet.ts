// People lay out a sheet freely: titles above the names of the columns, empty rows, one table below another.
import { joinBlocks } from './syntax.js';
import { asLine, filledCells, isFigure, type Row, table } from './table.js';

/** A table's rows, and the lines above its header. */
export interface SheetTable {
  titles: Row[];
  rows: Row[];
}

const NO_VALUE = /^(?:n\/?a|none|tbd|[-–—?]+)$/i;
const ROWS_SEARCHED_FOR_HEADER = 40;

export function sheet(tables: SheetTable[]): string {
  return joinBlocks(tables.flatMap(({ titles, rows }) => [...titles.map(asLine), table(rows)]));
}

export function tablesIn(allRows: Row[]): SheetTable[] {
  const groups: Row[][] = [[]];
  for (const row of withoutEmptyColumns(allRows)) {
    if (filledCells(row).length) groups.at(-1)?.push(row);
    else if (groups.at(-1)?.length) groups.push([]);
  }
  const tables: Row[][] = [];
  for (const group of groups.filter((rows) => rows.length)) {
    const above = tables.at(-1);
    if (!above || startsTable(group, above.at(-1) as Row)) tables.push(group);
    else for (const row of group) above.push(row);
  }
  return tables.map((rows) => {
    const own = withoutEmptyColumns(rows);
    const start = headerOf(own);
    return { titles: own.slice(0, start), rows: own.slice(start) };
  });
}

export function namesColumns(row: Row): boolean {
  return filledCells(row).some(({ text }) => !isFigure(text));
}

/** Whether its header has a word where the row above has a figure. */
function startsTable(group: Row[], above: Row): boolean {
  const header = group[headerOf(group)] as Row;
  const names = filledCells(header);
  if (group.length < 2 || names.length < 2 || names.some(({ text }) => isFigure(text) || NO_VALUE.test(text)))
    return false;
  // "Fee, waived" is a row, where the names of a header are written alike.
  if (new Set(names.map(({ text }) => /^\p{Ll}/u.test(text))).size > 1) return false;
  return header.some((cell, column) => cell?.text.trim() && isFigure(above[column]?.text ?? ''));
}

/** The first row that reaches beyond the middle of the table. */
function headerOf(rows: Row[]): number {
  const reachOf = (row: Row): number => row.findLastIndex((cell) => cell?.text.trim()) + 1;
  const reaches = rows.slice(0, ROWS_SEARCHED_FOR_HEADER).map(reachOf);
  const usualReach = reaches.toSorted((a, b) => a - b)[Math.floor(reaches.length * 0.75)] ?? 0;
  return reaches.findIndex((reach) => reach > usualReach / 2);
}

function withoutEmptyColumns(rows: Row[]): Row[] {
  const used = new Set<number>();
  for (const row of rows) row.forEach((cell, column) => cell?.text.trim() && used.add(column));
  const columns = [...used].sort((a, b) => a - b);
  return rows.map((row) => columns.filter((column) => column < row.length).map((column) => row[column]));
}
