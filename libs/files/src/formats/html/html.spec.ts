import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { markdownOf, reading, table } from '../../../test/reading.js';

it.each([
  ['The fee is <del>$80</del> $60', 'The fee is ~~$80~~ $60'],
  ['<s>$<b>8</b>0 </s><ins>$60</ins>', '~~$80~~ $60'],
  ['<span style="text-decoration: line-through">80</span> 60', '~~80~~ 60'],
  ['<style>.was{text-decoration:line-through}</style><p class=was>80<p>60', '~~80~~\n\n60'],
  ['$49<sup>99</sup>, 10<sup>6</sup>, 11<sub>2</sub>, the 3<sup>rd</sup>', '$49^99^, 10^6^, 11~2~, the 3rd'],
  ['<p style="display:flex"><b>2</b><b>50</b>', '2 50'],
  ['<ol start=3 type=a><li>x<li value=9>y<ul><li>z</ul></ol>', 'c. x\ni. y\n   - z'],
  ['<style>.c{position:relative;top:-.5em} p{color:red;;x</style>$49<span class=c>99</span>', '$49^99^'],
  ['<math><msup><mn>10</mn><mn>6</mn></msup><mo>+</mo><mfrac><mn>1</mn><mn>2</mn></mfrac></math>', '10^6^+(1)/(2)'],
  ['<style>.x{display:none!important}</style>A<p class=x style="display:block">B</p><dialog>C</dialog>', 'A'],
  ['<i role=checkbox aria-checked=true>A</i><i role=checkbox aria-checked=false>B</i>', '[x] A [ ] B'],
  ['<table><tr><th>Out<th>In<tr><td style="visibility:hidden">0<td>500</table>', table('Out|In', '|500')],
  ['<table><tr><td><h3>Basic</h3><td><h3>Pro</h3><tr><td>$10<td>$20</table>', table('Basic|Pro', '$10|$20')],
  ['<ol reversed><li>x<li>y</ol>', '2. x\n1. y'],
  ['<input type=checkbox checked>A <input type=radio>B <input value=POL-1>', '[x] A [ ] B POL-1'],
  ['<select><option>S<option selected>M</select>', '[ ] S [x] M'],
  ['<pre># remove it\n  ```\n</pre>', '````\n# remove it\n  ```\n````'],
  ['<p># of units<br>---<p>&lt;!-- shown --&gt;', '\\# of units\n\\---\n\n\\<!-- shown -->'],
  ['<a href="/fees">Fees</a> <a href="#top">Top</a>', '[Fees](/fees) Top'],
  [
    '<table><tr><td><h1>Hi</h1><table><tr><th>A<th>B<tr><td><td>2</table><td>Side</table>',
    `# Hi\n\n${table('A|B', '|2')}\n\nSide`,
  ],
  ['<table><tr><th>A<th>B<tr><td><p>x | y<td><p>1<p>2</table>', '| A | B |\n| --- | --- |\n| x \\| y | 1 2 |'],
  ['<table><tr><th>A<th>B<tr style="text-decoration:line-through"><td>x<td>1</table>', table('A|B', '~~x~~|~~1~~')],
  [
    '<table><tr><th>Zone<th>Item<th>Fee<tr><td rowspan=2>N<td>a<td>1<tr><td>b<td>2<tr><td colspan=2>Total<td>3</table>',
    table('Zone|Item|Fee', 'N|a|1', 'N|b|2', 'Total||3'),
  ],
  [
    '<table><tr><td colspan=3>Fees<tr><th rowspan=2>Plan<th colspan=2>2027<tr><th>Net<th>Gross<tr><td>A<td colspan=2>Free</table>',
    `Fees\n\n${table('Plan|2027 / Net|2027 / Gross', 'A|Free|Free')}`,
  ],
])('%s is read', async (html, markdown) => expect(await markdownOf('a.html', html)).toBe(markdown));

it('what a page hides is left out and named, as its pictures are', async () => {
  const css = '.tab{display:none} .tab.open{display:block} @media (max-width:9px){.wide{display:none}}';
  const body = `<!-- a --><p hidden>b<p style="display: none">c<p class=tab>d<p class="tab open">One<p class=wide>Two<img src=x>`;
  expect(await reading('a.html', `<style>${css}</style><script>e</script>${body}`)).toEqual({
    markdown: 'One\n\nTwo',
    leftOut: ['text that the page hides', 'pictures'],
  });
});

it('every value stays under its heading, however cells span rows', async () => {
  const column = fc.array(fc.boolean(), { minLength: 5, maxLength: 5 });
  const property = fc.asyncProperty(fc.array(column, { minLength: 1, maxLength: 4 }), async (continues) => {
    const columns = [...continues, Array(5).fill(false)].map((flags) =>
      flags.map((_, row) => flags.findLastIndex((goesOn, above) => above <= row && (!goesOn || !above))),
    );
    const rows = [0, 1, 2, 3, 4];
    const cell = (starts, index, row) =>
      starts[row] === row ? `<td rowspan=${starts.filter((start) => start === row).length}>v${index}${row}` : '';
    const head = columns.map((_, index) => `h${index}`);
    const body = rows.map((row) => `<tr>${columns.map((starts, index) => cell(starts, index, row)).join('')}`);
    const expected = rows.map((row) => columns.map((starts, index) => `v${index}${starts[row]}`).join('|'));
    const html = `<table><tr><th>${head.join('<th>')}${body.join('')}</table>`;
    expect(await markdownOf('a.html', html)).toBe(table(head.join('|'), ...expected));
  });
  await fc.assert(property, { seed: 24 });
});

it('a table that spans too much is refused', async () => {
  const html = `<table><tr>${'<td colspan=1000 rowspan=0>x'.repeat(50)}${'<tr>'.repeat(5000)}`;
  await expect(reading('a.html', html)).rejects.toMatchObject({ cause: 'too_large' });
});
