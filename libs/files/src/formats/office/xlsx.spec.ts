import { expect, it } from '@jest/globals';
import { xlsx } from '../../../../../test/support/sample-files.js';
import { markdownOf, reading, table } from '../../../test/reading.js';

const text = (place, words) => `<c r="${place}" t="inlineStr"><is><t>${words}</t></is></c>`;
const data = (rows: Record<string, string>) =>
  `<sheetData>${Object.entries(rows)
    .map(([row, cells]) => `<row r=${row.replace(/\d+/, '"$&"')}>${cells}</row>`)
    .join('')}</sheetData>`;

it.each([
  [14, 46461, '2027-03-15'],
  ['dd.mm.yyyy hh:mm', 46461.5, '15.03.2027 12:00'],
  ['#,##0.00 "€"', 1234.5, '1,234.50 €'],
  ['[$$-409]#,##0;(#,##0)', -1200, '(1,200)'],
  ['0.00;[Red]0.00', -5, '-5.00'],
  [9, 0.15, '15%'],
  ['00000', 2134, '02134'],
  [0, 59.970000000000006, '59.97'],
  [0, 123456789012345, '123456789012345'],
  ['struck', 80, '~~80~~'],
])('the format %s shows %d as %s', async (format, value, shown) => {
  const sheet = data({ 1: text('A1', 'Value'), 2: `<c r="A2" s="1"><v>${value}</v></c>` });
  expect(await markdownOf('a.xlsx', xlsx({ 'name="S"': sheet }, { formats: [format] }))).toBe(
    `## S\n\n${table('Value', shown)}`,
  );
});

it('a workbook that counts from 1904 has the same days', async () => {
  const file = xlsx(
    { 'name="S"': data({ 1: '<c s="1"><v>44999</v></c>' }) },
    { formats: [14], properties: 'date1904="1"' },
  );
  expect(await markdownOf('a.xlsx', file)).toContain('2027-03-15');
});

it('each sheet is a table, with merged, empty and far cells in their columns', async () => {
  const strings =
    '<si><r><t>m</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r><rPh><t>aid</t></rPh></si>';
  const first = data({
    1: text('B1', 'Report'),
    3: `${text('B3', 'Zone')}<c r="C3" t="s"><v>0</v></c>${text('XFD3', 'Paid')}`,
    4: `${text('B4', 'North')}<c r="XFD4" t="b"><v>1</v></c>`,
    5: '<c r="C5"><f>1+1</f><v>2</v></c>',
    1048576: '<c r="C1048576"><v>3</v></c>',
  });
  const merged = '<mergeCells><mergeCell ref="B1:XFD1"/><mergeCell ref="B4:B5"/></mergeCells>';
  const file = xlsx({ 'name="One"': first + merged, 'name="Two"': data({ 1: text('A1', 'x') }) }, { strings });
  expect(await markdownOf('a.xlsx', file)).toBe(
    `## One\n\nReport\n\n${table('Zone|m^2^|Paid', 'North||TRUE', 'North|2|', '|3|')}\n\n## Two\n\n${table('x')}`,
  );
});

it('what is hidden or was never calculated is named', async () => {
  const rows = data({
    1: text('A1', 'Fee') + text('B1', 'Margin'),
    '2 hidden="1"': text('A2', 'Old'),
    '3 ht="9"': '<c r="A3"><f>B3*2</f></c>',
  });
  const sheets = {
    'name="S"': `<cols><col min="2" max="2" hidden="1"/></cols>${rows}`,
    'name="Costs" state="hidden"': rows,
  };
  expect(await reading('a.xlsx', xlsx(sheets))).toEqual({
    markdown: `## S\n\n${table('Fee', '[Not calculated: =B3*2]')}`,
    leftOut: [
      'hidden columns of the sheet "S"',
      'hidden rows of the sheet "S"',
      expect.stringContaining('formulas'),
      'the hidden sheet "Costs"',
    ],
  });
});
