import { describe, expect, it } from '@jest/globals';
import { docx, paragraph, words } from '../../../../../test/support/sample-files.js';
import { markdownOf, reading, table } from '../../../test/reading.js';

const set = (name, value) => `<w:${name} w:val="${value}"/>`;
const linesOf = async (body, parts?) => (await markdownOf('a.docx', docx(body, parts))).split(/\n+/);

describe('numbering', () => {
  const level = (depth, format, text, more = '') =>
    `<w:lvl w:ilvl="${depth}">${set('start', 1)}${set('numFmt', format)}${set('lvlText', text)}${more}</w:lvl>`;
  const list = (id, definition, more = '') =>
    `<w:num w:numId="${id}">${set('abstractNumId', definition)}${more}</w:num>`;
  const numbering = [
    `<w:abstractNum w:abstractNumId="0">${level(0, 'decimal', '%1.')}${level(1, 'decimal', '%1.%2')}${level(2, 'lowerLetter', '(%3)')}</w:abstractNum>`,
    `<w:abstractNum w:abstractNumId="1">${level(0, 'upperRoman', 'Article %1')}${level(1, 'decimal', '%1.%2', `<w:isLgl/>${set('pStyle', 'Clause')}`)}</w:abstractNum>`,
    `<w:abstractNum w:abstractNumId="2">${level(0, 'bullet', 'o')}${level(1, 'bullet', 'o')}</w:abstractNum>`,
    list(1, 0),
    list(2, 0, `<w:lvlOverride w:ilvl="0">${set('startOverride', 7)}</w:lvlOverride>`),
    list(3, 1),
    list(4, 2),
  ].join('');
  const item = (id, depth, more = '') =>
    paragraph('x', `<w:numPr>${set('ilvl', depth)}${set('numId', id)}</w:numPr>${more}`);

  it('goes on past a paragraph, restarts below a higher level, and skips what was deleted', async () => {
    const deleted = item(1, 0, '<w:rPr><w:del/></w:rPr>').replace(words('x'), '');
    const body = [
      item(1, 0),
      item(1, 0),
      paragraph('Text'),
      deleted,
      item(1, 0),
      item(1, 1),
      item(1, 2),
      item(1, 2),
      item(1, 1),
      item(1, 2),
    ];
    const expected = [
      '1. x',
      '2. x',
      'Text',
      '3. x',
      '3.1 x',
      '(a) x',
      '(b) x',
      '3.2 x',
      '(a) x',
      '7. x',
      '8. x',
      '- x',
      '  - x',
    ];
    expect(await linesOf([...body, item(2, 0), item(2, 0), item(4, 0), item(4, 1)].join(''), { numbering })).toEqual(
      expected,
    );
  });

  it('comes from styles, as headings do', async () => {
    const style = (id, more) => `<w:style w:styleId="${id}">${more}</w:style>`;
    const numbered = `<w:numPr>${set('numId', 3)}</w:numPr>`;
    const styles = [
      style('Titel1', `<w:pPr>${numbered}${set('outlineLvl', 0)}</w:pPr>`),
      style('Own', set('basedOn', 'Titel1')),
      style('Clause', `<w:pPr>${numbered}</w:pPr>`),
    ].join('');
    const body = ['Titel1', 'Own', 'Clause'].map((id) => paragraph('x', set('pStyle', id))).join('');
    expect(await linesOf(body, { numbering, styles })).toEqual(['# Article I x', '# Article II x', '2.1 x']);
  });
});

const box = (ticked) =>
  `<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="${ticked}"/></w14:checkbox></w:sdtPr><w:sdtContent>${words('o')}</w:sdtContent></w:sdt>`;
const field = (data, code) =>
  `<w:r><w:fldChar w:fldCharType="begin"><w:ffData>${data}</w:ffData></w:fldChar></w:r><w:r><w:instrText>${code}</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>`;

it.each([
  [box(1) + words('A') + box(0) + words('B'), '[x] A [ ] B'],
  [field('<w:checkBox><w:checked/></w:checkBox>', 'FORMCHECKBOX') + field('<w:checkBox/>', 'FORMCHECKBOX'), '[x] [ ]'],
  [words('þ¨', '<w:rFonts w:ascii="Wingdings"/>'), '☑☐'],
  [
    field(
      `<w:ddList>${set('result', 1)}${set('listEntry', 'Tin')}${set('listEntry', 'Gold')}</w:ddList>`,
      'FORMDROPDOWN',
    ),
    'Gold',
  ],
  [
    words('$8', '<w:strike/>') +
      words('0', '<w:dstrike/>') +
      words(' $49') +
      words('99', set('vertAlign', 'superscript')),
    '~~$80~~ $49^99^',
  ],
  [`${words('Due ')}<w:fldSimple w:instr="DATE">${words('15 March')}</w:fldSimple>`, 'Due 15 March'],
  [`${words('100')}<w:r><w:br w:type="page"/></w:r>${words('200')}`, '100\n200'],
  [`${words('Pay')}<w:r><w:tab/><w:tab/></w:r>${words('$49')}${words('99', set('position', 8))}`, 'Pay | | $49^99^'],
  [
    `${words('A &amp; B')}<w:r><w:drawing><w:txbxContent>${paragraph('Boxed')}</w:txbxContent></w:drawing></w:r>`,
    'A & B\n\nBoxed',
  ],
])('a paragraph is read as Word shows it: %#', async (runs, markdown) => {
  expect(await markdownOf('a.docx', docx(`<w:p>${runs}</w:p>`))).toBe(markdown);
});

it('a cell stays in its column, below a merged one and after skipped ones', async () => {
  const cell = (text, look = '') => `<w:tc><w:tcPr>${look}</w:tcPr>${paragraph(text)}</w:tc>`;
  const rows = [
    cell('Zone') + cell('Fee'),
    cell('North', set('vMerge', 'restart')) + cell('1'),
    cell('', '<w:vMerge/>') + cell('2'),
    `<w:trPr>${set('gridBefore', 1)}</w:trPr>${cell('3')}`,
  ];
  const body = `<w:tbl><w:tblPr>${set('tblStyle', 'Grid')}</w:tblPr><w:tr>${rows.join('</w:tr><w:bookmarkStart w:name="a"/><w:tr>')}</w:tr></w:tbl>`;
  expect(await markdownOf('a.docx', docx(body))).toBe(table('Zone|Fee', 'North|1', 'North|2', '|3'));
});

it('headers, footers, notes and comments are read, and the rest is named', async () => {
  const commented = `<w:commentRangeStart w:id="1"/>${words('The fee')}<w:commentRangeEnd w:id="1"/><w:r><w:commentReference w:id="1"/></w:r>`;
  const body = `<w:p>${commented}<w:r><w:footnoteReference w:id="2"/></w:r>${words('secret', '<w:vanish/>')}<m:oMath/></w:p>`;
  const parts = {
    header: paragraph('POL-7'),
    footer: paragraph('Until 2027'),
    footnotes: `<w:footnote w:id="2">${paragraph('With tax.')}</w:footnote>`,
    comments: `<w:comment w:id="1" w:author="Ann">${paragraph('Waive --> it')}</w:comment>`,
    chart: '',
  };
  const { markdown, leftOut } = await reading('a.docx', docx(body, parts));
  expect(markdown.split('\n\n')).toEqual([
    ...['[Page header:]', 'POL-7', '[End of the header.]', 'The fee^[1]^ [An equation.]'],
    ...['[Page footer:]', 'Until 2027', '[End of the footer.]', '1. With tax.'],
    '<!-- Comment by Ann on "The fee": Waive - -> it -->',
  ]);
  expect(leftOut).toEqual(['charts', 'equations', 'hidden text']);
});
