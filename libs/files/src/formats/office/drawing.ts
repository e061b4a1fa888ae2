// The text of shapes, which slides and sheets store alike.
import type { Element } from 'domhandler';
import { counter } from '../../markdown/counters.js';
import { checkbox, joinRuns, type Look } from '../../markdown/syntax.js';
import { type Row, table } from '../../markdown/table.js';
import { attribute, child, children, isTrue, nameOf, textOf } from './xml.js';

const DEEPEST_LEVEL = 8;
const COUNTER_STYLES = new Map(Object.entries({ alphaLc: 'a', alphaUc: 'A', romanLc: 'i', romanUc: 'I' }));

/** A line for each paragraph, with the number that it shows. */
export function textOfBody(body: Element | undefined): string {
  /** How many items each level has had. */
  let counts: number[] = [];
  const lines = children(body, 'p').flatMap((paragraph) => {
    const text = joinRuns(children(paragraph).map(runOf)).trim();
    if (!text) return [];
    const depth = Math.min(Number(attribute(child(paragraph, 'pPr'), 'lvl') ?? 0), DEEPEST_LEVEL);
    const numbered = child(paragraph, 'pPr', 'buAutoNum');
    const before = counts[depth] ?? 0;
    counts = counts.slice(0, depth);
    const bullet = attribute(child(paragraph, 'pPr', 'buChar'), 'char');
    if (!numbered) return depth || bullet ? `${'  '.repeat(depth)}- ${boxOf(bullet)}${text}` : text;
    counts[depth] = before + 1;
    return `${'  '.repeat(depth)}${labelOf(numbered, before)} ${text}`;
  });
  return lines.join('\n');
}

export function drawnTable(element: Element): string {
  const rows: Row[] = [];
  for (const line of children(element, 'tr')) {
    const [above, row]: [Row | undefined, Row] = [rows.at(-1), []];
    for (const [column, cell] of children(line, 'tc').entries()) {
      if (isTrue(attribute(cell, 'vMerge'))) row.push(above?.[column]);
      else if (isTrue(attribute(cell, 'hMerge'))) row.push(row.at(-1));
      else row.push({ text: textOfBody(child(cell, 'txBody')) });
    }
    rows.push(row);
  }
  return table(rows);
}

/** A bullet may be a box, by its own sign or by its letter in Wingdings. */
function boxOf(bullet = ''): string {
  if (/^[☑☒✓✔þýü]$/.test(bullet)) return `${checkbox(true)} `;
  return /^[☐□q¨]$/.test(bullet) ? `${checkbox(false)} ` : '';
}

function runOf(element: Element): Look & { text: string } {
  const { strike = 'noStrike', baseline = '0' } = child(element, 'rPr')?.attribs ?? {};
  const rise = parseFloat(baseline);
  return {
    text: nameOf(element) === 'br' ? '\n' : textOf(child(element, 't')),
    isStruck: strike !== 'noStrike',
    script: rise > 0 ? 'super' : rise < 0 ? 'sub' : undefined,
  };
}

/** `type` is such as "alphaLcParenR". */
function labelOf({ attribs: { type = '', startAt = '1' } }: Element, before: number): string {
  const number = counter(Number(startAt) + before, COUNTER_STYLES.get(type.slice(0, 'alphaLc'.length)), 'doubled');
  if (type.endsWith('ParenBoth')) return `(${number})`;
  return type.endsWith('ParenR') ? `${number})` : `${number}.`;
}
