import { describe, expect, it } from '@jest/globals';
import { drawn, pdf, PICTURE } from '../../../../../test/support/sample-files.js';
import { markdownOf, reading, table } from '../../../test/reading.js';

describe('a statement', () => {
  const ROWS = [
    'Date|Details|Paid out|Paid in',
    '01 Mar|Rent|800.00|',
    '02 Mar|Salary||2,500.00',
    '03 Mar|Shop|12.40|',
  ];
  const LEFTS = [72, 150, 300, 440];
  const cells = (rows, shift = 0) =>
    rows.flatMap((row, line) =>
      row.split('|').map((text, column) => {
        const x = LEFTS[column]! + (column > 1 && /\d/.test(text) ? shift : 0);
        return { column, command: text && drawn(text, x, 680 - 18 * line) };
      }),
    );
  const page = (some) => some.map(({ command }) => command).join('');
  const expected = table(ROWS[0]!, ...ROWS.slice(1));

  it.each([
    ['row by row', page(cells(ROWS))],
    ['column by column', page(cells(ROWS).sort((a, b) => a.column - b.column))],
    ['with its amounts far to the right of their headings', page(cells(ROWS, 80))],
    [
      'with much room between its rows',
      page(cells(ROWS)).replace(/ (6\d\d) Td/g, (_, y) => ` ${680 - (680 - y) * 4} Td`),
    ],
    ['on its side', `0 1 -1 0 760 0 cm ${page(cells(ROWS))}`],
  ])('keeps its columns when it is drawn %s', async (_, commands) => {
    expect(await markdownOf('a.pdf', pdf([commands]))).toBe(expected);
  });

  it('keeps them below a line that is no header, and on a page that has no header', async () => {
    const first = drawn('Account 12345678', 72, 700) + drawn('Page 1', 440, 700) + page(cells(ROWS));
    expect(
      await markdownOf(
        'a.pdf',
        pdf([first, drawn('Acme', 72, 700) + drawn('Page 2', 440, 700) + page(cells(['04 Mar|Gift||50.00']))]),
      ),
    ).toBe(`Account 12345678 Page 1\n\n${expected}\n\nAcme Page 2\n\n${table(ROWS[0]!, '04 Mar|Gift||50.00')}`);
  });
});

it.each([
  [
    drawn('Left one') + drawn('Left two', 72, 700) + drawn('Right one', 320) + drawn('Right two', 320, 700),
    'Left one\nLeft two\nRight one\nRight two',
  ],
  [drawn('1.') + drawn('Pay', 110) + drawn('2.', 72, 705) + drawn('Go', 110, 705), '1. Pay\n2. Go'],
  [
    drawn('Premium plan', 72, 740, 18) + drawn('# of days to cancel it is 90'),
    '# Premium plan\n\n\\# of days to cancel it is 90',
  ],
  [drawn('Total 25') + drawn('Total 25', 72.3), 'Total 25'],
  [
    `${drawn('Out') + drawn('In', 96) + drawn('500', 72, 706) + drawn('900', 96, 706)} 94 700 m 94 732 l S`,
    table('Out|In', '500|900'),
  ],
  [drawn('$49') + drawn('99', 92, 725, 7) + drawn('a month', 104), '$49^99^ a month'],
  [`${drawn('The fee is $80 $60')} 127 724 m 148 724 l S 72 718 m 200 718 l S`, 'The fee is ~~$80~~ $60'],
])('a page is read as it looks: %#', async (commands, markdown) => {
  expect(await markdownOf('a.pdf', pdf([commands]))).toBe(markdown);
});

it("a form's values are beside their labels, and its comments are read", async () => {
  const field = (rect, more) => `<< /Subtype /Widget /Rect [${rect}] ${more} >>`;
  const box = (x, value) =>
    field(`${x} 597 ${x + 14} 611`, `/FT /Btn /T (b${x}) /V /${value} /AP << /N << /Yes null /Off null >> >>`);
  const annotations = [
    field('170 713 300 733', '/FT /Tx /T (a) /V (POL-48213)'),
    field('72 650 200 670', '/FT /Ch /T (b) /V (g) /Opt [[(g) (Gold)]]'),
    field('72 100 200 120', '/FT /Tx /T (c) /TU (Remarks) /V (None)'),
    field('72 60 200 80', '/FT /Tx /T (d) /Ff 8192 /V (secret)'),
    box(72, 'Yes') + box(200, 'Off'),
    '<< /Subtype /Text /Rect [0 0 9 9] /T (Ann) /Contents (Check it) >>',
    '<< /Subtype /StrikeOut /Rect [70 497 95 511] /QuadPoints [70 511 95 511 70 497 95 497] >>',
  ].join('');
  const labels =
    drawn('Policy number:') +
    drawn('Plan', 72, 675) +
    drawn('Smoker', 90, 600) +
    drawn('Driver', 218, 600) +
    drawn('$80 $60', 72, 500);
  expect((await markdownOf('a.pdf', pdf([labels], { annotations }))).split('\n\n')).toEqual([
    ...['Policy number: POL-48213', 'Plan: Gold', '[x] Smoker [ ] Driver', '~~$80~~ $60', 'Remarks: None'],
    '<!-- Comment by Ann: Check it -->',
  ]);
});

it("a form's values go in the blanks of one line", async () => {
  const field = (x, value) => `<< /Subtype /Widget /Rect [${x} 713 ${x + 70} 733] /FT /Tx /T (f${x}) /V (${value}) >>`;
  const form = pdf([drawn('Name: ____________ Policy: ____________')], {
    annotations: field(112, 'Ann') + field(235, 'POL-7'),
  });
  expect(await markdownOf('a.pdf', form)).toBe('Name: Ann Policy: POL-7');
});

it('scanned pages and pictures are named, also where a page has a stamp', async () => {
  const [scan, logo] = ['q 612 0 0 792 0 0 cm /Im Do Q ', 'q 50 0 0 50 0 0 cm /Im Do Q '];
  expect(
    await reading('a.pdf', pdf([logo + drawn('Hi'), scan, scan + drawn('Copy'), drawn('Bye')], { extra: PICTURE })),
  ).toEqual({
    markdown: 'Hi\n\n[Page 2 has no text.]\n\nCopy\n\nBye',
    leftOut: ['page 2, scanned or with no text', 'the picture or scan that fills page 3', 'pictures on page 1'],
  });
});
