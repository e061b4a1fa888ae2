import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { splitPage } from './page.js';

const passagesOf = (markdown: string) => splitPage(markdown).passages;
const holding = (markdown: string, words: string) => passagesOf(markdown).find((text) => text.includes(words))!;
const FILLER = 'Keep it dry. '.repeat(300);

describe('passages', () => {
  const documents = (...texts: string[]) =>
    fc
      .array(fc.tuple(fc.constantFrom(...texts), fc.nat(900)), { maxLength: 12 })
      .map((pieces) => pieces.map(([text, times]) => text.repeat(times)).join(''));
  const PROSE = ['word ', 'End. ', '\n', '\n\n', '😀', 'x', '好。', ' ', '\n- item'];

  it('lose only white space', () => {
    const property = fc.property(documents(...PROSE), (document) => {
      expect(passagesOf(document).join('').replace(/\s/g, '')).toBe(document.replace(/\s/g, ''));
    });
    fc.assert(property, { seed: 1 });
  });

  it('are short and well formed, whatever the structure', () => {
    const structured = documents(
      ...PROSE,
      '\n# ',
      '\n## Head\n',
      '\n```\n',
      '`',
      '\n\n| a | b |\n|-|-|\n',
      '| 1 | 2 ',
      '|\n',
      '\n> ',
    );
    const property = fc.property(structured, (document) => {
      expect(passagesOf(document).filter((text) => !text || text.length > 1500 || !text.isWellFormed())).toEqual([]);
    });
    fc.assert(property, { seed: 1 });
  });

  it('begin with their path of headings, and end at a sentence', () => {
    const page = `Plans\n===\n\n## Basic plan\n\nNone.\n\n## Premium plan\n\n### Fees\n\n> ## Note\n\n${FILLER}\n\nIt takes 90 days.\n\n## Soon`;
    expect(holding(page, '90 days')).toMatch(/^# Plans\n## Premium plan\n### Fees\n\n(?!#)/);
    expect(passagesOf(page).slice(0, 1)).toEqual(['# Plans\n## Basic plan\n\nNone.']);
    expect(passagesOf(page).map((text) => text.slice(-4))).toEqual([
      'one.',
      'Note',
      'dry.',
      'dry.',
      'dry.',
      'ays.',
      'Soon',
    ]);
  });

  it("have their table's header, or the name of each value in a row that is too long", () => {
    const rows = Array.from(
      { length: 200 },
      (_, index) => `| item${index} | ${index === 7 ? `${FILLER} Last.` : index} |`,
    );
    const page = `# Fees\n\nThey are:\n| Item | Price |\n| ----- | --: |\n${rows.join('\n')}\n\nAfter.`;
    expect(holding(page, 'item100 ')).toMatch(/^# Fees\n\n\| Item \| Price \|\n\| --- \| --: \|\n\| item\d+/);
    expect(holding(page, 'Last.')).toMatch(/^# Fees\n\nItem: item7\nPrice: Keep/);
    expect(
      passagesOf(page)
        .join()
        .match(/\| item\d+/g),
    ).toHaveLength(199);
  });

  it('lose no cell of a table, however wide', () => {
    const rows = fc.array(fc.array(fc.nat(60), { minLength: 30, maxLength: 30 }), { minLength: 1, maxLength: 8 });
    const property = fc.property(rows, (lengths) => {
      const cells = lengths.map((row, line) =>
        row.map((length, column) => `${'a '.repeat(length)}v${line}x${column}z`),
      );
      const [header, ...body] = cells.map((row) => `| ${row.join(' | ')} |`);
      const indexed = passagesOf([header, '|-'.repeat(30), ...body].join('\n')).join();
      expect(cells.flat().filter((cell) => !indexed.includes(cell.split(' ').at(-1)!))).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });

  it('keep code as code, in each of its pieces', () => {
    const page = `\`\`\`sh\n${'ls\n'.repeat(600)}# remove the old copy\n<!-- kept -->\n\`\`\`\n\n    # indented\n\nAfter.`;
    expect(splitPage(page).title).toBeUndefined();
    expect(holding(page, 'remove')).toMatch(/^```\nls\n[^]*\n# remove the old copy\n<!-- kept -->\n```/);
    expect(holding(page, 'After.')).not.toMatch(/^#/);
  });
});

describe('front matter', () => {
  it.each([
    '+++\ntitle = "Figs" # a remark\nurl = \'/figs\'\n[author]\ntitle = "Dr"\n+++\nBody.',
    '---\r\nauthor:\r\n  title: Dr\r\ntitle: Figs\r\nurl: /figs\r\n---\r\nBody.',
  ])('%j gives the title and the address, and is not indexed', (page) => {
    expect(splitPage(page)).toEqual({ title: 'Figs', url: '/figs', passages: ['Body.'] });
  });

  it('that is not TOML is refused', () =>
    expect(() => splitPage('+++\na = 1\ntitle = Figs\n+++\nBody.')).toThrow('line 3'));
});

it.each([
  ['A <!-- Staff may waive it -->fee.', 'A fee.'],
  ['A.\n\n<!--\n# Staff\n\n```\n-->\n\n- B.<!-- x\n  y -->', 'A.\n\n\n- B.'],
  [
    'Use <title> or <!-- so.\n\n<i hidden>Staff</i><style>Staff</style >\n> [//]: # (Staff\nonly)',
    'Use <title> or <!-- so.',
  ],
  ['\n---\nog.título: Staff\n---\nA.', 'A.'],
  ['Allow src/{/*} and {a/*.js, b/**/}.', 'Allow src/{/*} and {a/*.js, b/**/}.'],
  ['---\nNote: a fee.\n\nMore text\n\n---', '---\nNote: a fee.\n\nMore text\n\n---'],
  ['A.\n\n<!-- never closed\n\nStaff', 'A.'],
  ['A.\n\n[//]: # (Staff)\n{/* Staff */}{% comment %}Staff{% endcomment %}', 'A.'],
  ['<div hidden>\n\nStaff\n\n</div>\n\nA<span style="display:none">Staff</span>.<script>staff()</script>', 'A.'],
  ['| A |\n|-|\n<!-- | Staff | -->\n| 1 |', '| A |\n|-|\n| 1 |'],
  ['<h2>Fees</h2>\n<table><tr><td>A<td>B<tr><td><td>1</table>', '## Fees\n\n| A | B |\n| --- | --- |\n| | 1 |'],
  [
    'Type `<!-- a -->` or \\<!-- b -->, a <script> tag or List<String>.',
    'Type `<!-- a -->` or \\<!-- b -->, a <script> tag or List<String>.',
  ],
])('only what %j shows is indexed', (page, shown) => expect(passagesOf(page)).toEqual([shown]));
