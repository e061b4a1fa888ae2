import { expect, it } from '@jest/globals';
import { pptx, shape } from '../../../../../test/support/sample-files.js';
import { reading, table } from '../../../test/reading.js';

const run = (text, look = '') => `<a:r><a:rPr ${look}/><a:t>${text}</a:t></a:r>`;
const line = (runs, look = '') => `<a:p><a:pPr>${look}</a:pPr>${runs}</a:p>`;
const cell = (text, look = '') => `<a:tc ${look}><a:txBody>${line(run(text))}</a:txBody></a:tc>`;

it('slides are read in their order, with titles, tables and notes, and the rest is named', async () => {
  const numbered = '<a:buAutoNum type="alphaLcParenR" startAt="2"/>';
  const prices =
    line(run('$80', 'strike="sngStrike"') + run(' $49') + run('99', 'baseline="30000"'), numbered) +
    line(run('Free'), numbered);
  const rows = [
    cell('Zone') + cell('Fee'),
    cell('North', 'rowSpan="2"') + cell('1'),
    cell('', 'vMerge="1"') + cell('2'),
  ];
  const deck = pptx([
    {
      shapes: `<p:grpSp>${shape(prices)}</p:grpSp>${shape(line(run('Plans')), 'title')}`,
      notes: shape(line(run('Smile.')), 'body'),
    },
    { shapes: shape(line(run('Draft'))), isHidden: true },
    { shapes: `<p:graphicFrame><a:tbl><a:tr>${rows.join('</a:tr><a:tr>')}</a:tr></a:tbl></p:graphicFrame>` },
    { shapes: '', hasChart: true },
  ]);
  const { markdown, leftOut } = await reading('a.pptx', deck);
  expect(markdown.split('\n\n')).toEqual([
    ...['## Slide 1: Plans', 'b) ~~$80~~ $49^99^\nc) Free', "<!-- Speaker's notes: Smile. -->"],
    ...['## Slide 3', table('Zone|Fee', 'North|1', 'North|2')],
  ]);
  expect(leftOut).toEqual(['charts', 'the hidden slide 2', 'slide 4, with no text']);
});
