import type { Element } from 'domhandler';
import { sheet, tablesIn } from '../../markdown/sheet.js';
import { aside, heading, joinBlocks, oneLine, paragraph } from '../../markdown/syntax.js';
import { type Cell, checkTableSize, type Row } from '../../markdown/table.js';
import { type LeftOut, LINKS, named } from '../left-out.js';
import { textOfBody } from './drawing.js';
import { OfficePackage, type Part } from './package.js';
import { CellTexts, richText } from './xlsx-cells.js';
import { attribute, child, children, descendants, isTrue, textOf } from './xml.js';

/** By row and then by column, both from 1. A sheet may have one cell in each corner of a million rows. */
type Cells = Map<number, Map<number, Cell>>;

/** For a margin's side, font, size, colour or page number. */
const PRINT_CODE = /&(?:"[^"]*"|\d+|K\w{6}|[A-Z])/g;

export async function readXlsx(bytes: Uint8Array, leftOut: LeftOut): Promise<string> {
  const workbook = await (await OfficePackage.open(bytes, leftOut)).main('xl/workbook.xml');
  const [[styles], [strings]] = [await workbook.linked('styles'), await workbook.linked('sharedStrings')];
  const texts = new CellTexts({ workbook: workbook.root, styles: styles?.root, strings: strings?.root }, leftOut);
  const blocks: string[] = [];
  const hidden: string[] = [];
  for (const entry of children(child(workbook.root, 'sheets'))) {
    const { name = '', state = 'visible' } = entry.attribs;
    if (state !== 'visible') {
      hidden.push(JSON.stringify(name));
      continue;
    }
    const part = await workbook.namedBy(entry);
    const noteHidden = (what: string): unknown => leftOut.add(`hidden ${what} of the sheet ${JSON.stringify(name)}`);
    const rows = rowsOf(shownCells(part.root, texts, noteHidden), part.root);
    const content = joinBlocks([sheet(tablesIn(rows)), ...(await textBeside(part))]);
    if (part.linksTo('hyperlink')) leftOut.add(LINKS);
    if (content) blocks.push(heading(2, name), content);
  }
  if (hidden.length) leftOut.add(`the hidden ${named('sheet', hidden)}`);
  return joinBlocks(blocks);
}

function shownCells(root: Element, texts: CellTexts, noteHidden: (what: string) => void): Cells {
  const isHidden = (element: Element): boolean => isTrue(attribute(element, 'hidden'));
  const hiddenColumns = children(child(root, 'cols')).filter(isHidden);
  const cells: Cells = new Map();
  let row = 0;
  for (const line of children(child(root, 'sheetData'), 'row')) {
    row = Number(line.attribs.r ?? row + 1);
    let column = 0;
    // A row that is left out makes no gap in its table.
    if (isHidden(line)) cells.set(row, new Map());
    for (const element of children(line, 'c')) {
      column = element.attribs.r ? placeOf(element.attribs.r).column : column + 1;
      const text = texts.of(element);
      if (!text.trim()) continue;
      if (isHidden(line)) noteHidden('rows');
      else if (hiddenColumns.some(({ attribs: { min, max } }) => Number(min) <= column && column <= Number(max)))
        noteHidden('columns');
      else cells.set(row, (cells.get(row) ?? new Map<number, Cell>()).set(column, { text }));
    }
  }
  return cells;
}

/** The rows and columns that hold something, with one empty row for each gap. */
function rowsOf(cells: Cells, root: Element): Row[] {
  const ascending = (numbers: Iterable<number>): number[] => [...new Set(numbers)].sort((a, b) => a - b);
  const numbers = ascending(cells.keys());
  const columns = ascending([...cells.values()].flatMap((row) => [...row.keys()]));
  checkTableSize(numbers.length, columns.length);

  for (const { attribs } of children(child(root, 'mergeCells'))) {
    const [first, last = first] = (attribs.ref ?? '').split(':').map(placeOf);
    const cell = first && cells.get(first.row)?.get(first.column);
    if (!cell || !last) continue;
    const covered = columns.filter((column) => first.column <= column && column <= last.column);
    for (let row = first.row; row <= Math.min(last.row, numbers.at(-1) ?? 0); row += 1) {
      const line = cells.get(row);
      if (line?.size) for (const column of covered) line.set(column, cell);
    }
  }
  return numbers.flatMap((number) => {
    const line = cells.get(number) as Map<number, Cell>;
    return [...(cells.has(number - 1) ? [] : [[]]), ...(line.size ? [columns.map((column) => line.get(column))] : [])];
  });
}

/** Of a reference such as "AB12". */
function placeOf(reference: string): { row: number; column: number } {
  const [, letters = '', digits] = /^([A-Z]*)(\d*)/.exec(reference) ?? [];
  const column = [...letters].reduce((total, letter) => total * 26 + parseInt(letter, 36) - 9, 0);
  return { row: Number(digits), column };
}

/** What is printed above and below each page, text boxes and comments. */
async function textBeside(part: Part): Promise<string[]> {
  const boxes = (await part.linked('drawing')).flatMap(({ root }) => descendants(root, 'txBody'));
  const comments = (await part.linked('comments')).flatMap(({ root }) => descendants(root, 'comment'));
  return [
    ...children(child(part.root, 'headerFooter')).map((margin) =>
      paragraph(oneLine(textOf(margin).replace(PRINT_CODE, ' '))),
    ),
    ...boxes.map((box) => paragraph(textOfBody(box))),
    ...comments.map((comment) => aside(`Comment on ${comment.attribs.ref}`, richText(child(comment, 'text')))),
  ];
}
