import Papa from 'papaparse';
import { namesColumns, sheet, tablesIn } from '../markdown/sheet.js';
import { paragraph } from '../markdown/syntax.js';

/** Of two that fit as well, the earlier is taken: a comma may be a decimal sign. */
const DELIMITERS = ['\t', ';', '|', ','];
const ROWS_SAMPLED = 100;
/** Excel's way to name the delimiter. */
const SEP_LINE = /^"?sep=(.)"?\n/i;

/** A file whose columns are in doubt stays as it was typed, so that no value comes under a wrong heading. */
export function readCsv(whole: string): string {
  const [sepLine = '', named] = SEP_LINE.exec(whole) ?? [];
  const text = whole.slice(sepLine.length);
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: named ?? delimiterOf(text), newline: '\n' });
  const tables = tablesIn(data.map((row) => row.map((cell) => ({ text: cell }))));
  const isClear = tables.every(({ titles, rows }) => {
    const [header = []] = rows;
    return rows.every((row) => row.length <= header.length) && (!titles.length || namesColumns(header));
  });
  return isClear && !errors.length ? sheet(tables) : paragraph(text);
}

/** The one that gives the most rows of one width. Papa's own choice goes wrong under a title. */
function delimiterOf(text: string): string {
  const evenRows = DELIMITERS.map((delimiter) => {
    const { data } = Papa.parse<string[]>(text, { delimiter, newline: '\n', preview: ROWS_SAMPLED });
    const widths = data.map((row) => row.length).filter((width) => width > 1);
    return Math.max(0, ...widths.map((width) => widths.filter((other) => other === width).length));
  });
  const most = Math.max(...evenRows);
  return most ? (DELIMITERS[evenRows.indexOf(most)] as string) : ',';
}
