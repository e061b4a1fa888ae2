import { type ChildNode, type Element, isTag, isText } from 'domhandler';
import { DomUtils } from 'htmlparser2';
import { parse } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { counter } from '../../markdown/counters.js';
import { codeBlock, heading, joinBlocks, joinRuns, type Look, oneLine, paragraph } from '../../markdown/syntax.js';
import { filledCells, table } from '../../markdown/table.js';
import { type LeftOut, PICTURES } from '../left-out.js';
import { ariaBox, controlText } from './controls.js';
import { gridOf, isLayout } from './grid.js';
import { Styles } from './styles.js';

type Run = Look & { text: string };
/** Text for the present line, or a finished block of Markdown. An empty block only ends the line. */
type Part = Run | string;

const FRAMES = 'embedded pages and media';
const WITHOUT_TEXT = new Map([
  ...['img', 'svg', 'canvas'].map((name) => [name, PICTURES] as const),
  ...['iframe', 'frame', 'object', 'embed', 'video', 'audio'].map((name) => [name, FRAMES] as const),
]);

export function readHtml(html: string, leftOut: LeftOut): string {
  const document = parse(html, { treeAdapter: adapter, scriptingEnabled: false });
  return joinBlocks(new HtmlReader(new Styles(document), leftOut).blocks(document.children, {}));
}

class HtmlReader {
  constructor(
    private readonly styles: Styles,
    private readonly leftOut: LeftOut,
  ) {}

  blocks(nodes: ChildNode[], look: Look): string[] {
    const blocks: string[] = [];
    let runs: Run[] = [];
    for (const part of [...this.parts(nodes, look), '']) {
      if (typeof part !== 'string') {
        runs.push(part);
        continue;
      }
      blocks.push(paragraph(joinRuns(runs).split('\n').map(oneLine).join('\n').trim()), part);
      runs = [];
    }
    return blocks.filter(Boolean);
  }

  private parts(nodes: ChildNode[], look: Look): Part[] {
    return nodes.flatMap((node) => {
      if (isText(node)) return [{ ...look, text: node.data.replace(/[ \t\n\r\f]+/g, ' ').replaceAll('\u00ad', '') }];
      return isTag(node) && this.isShown(node) ? this.element(node, this.styles.lookOf(node, look)) : [];
    });
  }

  private element(element: Element, look: Look): Part[] {
    const { name, children, attribs } = element;
    const control = controlText(element);
    if (control !== undefined) return [{ text: ` ${oneLine(control)} ` }];
    if (WITHOUT_TEXT.has(name)) {
      this.leftOut.add(WITHOUT_TEXT.get(name) as string);
      return attribs.alt?.trim() ? [{ text: ` [Picture: ${oneLine(attribs.alt)}] ` }] : [];
    }
    if (name === 'br') return [{ text: '\n' }];
    if (name === 'pre') return [codeBlock(this.preformatted(children, look))];
    if (name === 'table') return [this.table(element, look)];
    if (name === 'ul' || name === 'ol') return [this.list(element, look)];
    if (name === 'blockquote') return [joinBlocks(this.blocks(children, look)).replace(/^(?=[^])/gm, '> ')];
    if (/^h[1-6]$/.test(name)) return [heading(Number(name[1]), forOneLine(joinBlocks(this.blocks(children, look))))];
    if (name === 'mfrac')
      return children
        .filter(isTag)
        .flatMap((part, index) => [{ text: index ? '/(' : '(' }, ...this.parts([part], look), { text: ')' }]);
    const parts = [...ariaBox(element), ...this.parts(children, look)];
    if (name === 'a') return linked(parts, attribs.href);
    if (this.styles.isBlock(element)) return ['', ...parts, ''];
    return this.styles.isBox(element) ? [{ text: ' ' }, ...parts, { text: ' ' }] : parts;
  }

  private isShown(element: Element): boolean {
    if (this.styles.isHidden(element) && DomUtils.innerText(element).trim())
      this.leftOut.add('text that the page hides');
    return !this.styles.isUnseen(element);
  }

  private preformatted(nodes: ChildNode[], look: Look): string {
    const runsOf = (node: ChildNode, around: Look): Run[] => {
      if (isText(node)) return [{ ...around, text: node.data }];
      if (!isTag(node) || !this.isShown(node)) return [];
      const runs = node.children.flatMap((child) => runsOf(child, this.styles.lookOf(node, around)));
      const endsLine = node.name === 'br' || (this.styles.isBlock(node) && !runs.at(-1)?.text.endsWith('\n'));
      return endsLine ? [...runs, { text: '\n' }] : runs;
    };
    return joinRuns(nodes.flatMap((node) => runsOf(node, look)));
  }

  private list(list: Element, look: Look): string {
    const { start = '', type, reversed } = list.attribs;
    const isItem = (node: ChildNode): node is Element => isTag(node) && node.name === 'li';
    const step = reversed === undefined ? 1 : -1;
    let next = wholeNumber(start) ?? (step > 0 ? 1 : list.children.filter(isItem).length);
    const items = list.children.map((node) => {
      const text = joinBlocks(this.blocks([node], look)).replace(/\n\n(?= *(?:-|\d+\.) )/g, '\n');
      const isOnlyNesting = !isItem(node) || /^[uo]l$/.test((node.firstChild as Element | null)?.name ?? '');
      if (isOnlyNesting || !this.isShown(node)) return text.replace(/^(?=.)/gm, '  ');
      const number = wholeNumber(node.attribs.value ?? '') ?? next;
      next = number + step;
      const marker = list.name === 'ol' ? `${counter(number, type, 'counted')}. ` : '- ';
      return text && marker + text.replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`);
    });
    return items.filter(Boolean).join('\n');
  }

  private table(element: Element, look: Look): string {
    const lookAt = (part: Element): Look =>
      part === element ? look : this.styles.lookOf(part, lookAt(part.parent as Element));
    const textOf = (cell: Element): string =>
      [cell, cell.parent as Element].some((part) => this.styles.isHidden(part))
        ? ''
        : joinBlocks(this.blocks(cell.children, lookAt(cell)));
    const { rows, headerRows } = gridOf(
      element,
      (part) => this.isShown(part) || !this.styles.takesNoRoom(part),
      textOf,
    );
    const caption = this.blocks(
      element.children.filter(isTag).filter(({ name }) => name === 'caption'),
      look,
    );
    const cells = filledCells(rows.flat());

    if (isLayout(rows, headerRows)) return joinBlocks([...caption, ...cells.map(({ text }) => text)]);
    for (const cell of cells) cell.text = forOneLine(cell.text);
    return joinBlocks([...caption, table(rows, headerRows)]);
  }
}

/** For a heading or a cell, which hold no blocks and do their own escaping. */
function forOneLine(markdown: string): string {
  return markdown.replace(/^(?:#{1,6} |`{3,}$|\|(?: --- \|)+$|\\(?=[-#=+`~[]))|\\(?=[<{])/gm, '');
}

function linked(parts: Part[], href = ''): Part[] {
  const text = parts
    .map((part) => (typeof part === 'string' ? part : part.text))
    .join('')
    .trim();
  const isWorthGiving =
    text && !/^(?:$|#|javascript:|data:)/i.test(href) && href.replace(/^(?:mailto|tel):/, '') !== text;
  if (!isWorthGiving) return parts;
  const isOnOneLine = parts.every((part) => typeof part !== 'string');
  return isOnOneLine
    ? [{ text: '[' }, ...parts, { text: `](${oneLine(href)})` }]
    : [...parts, paragraph(`(${oneLine(href)})`)];
}

function wholeNumber(attribute: string): number | undefined {
  return /^\s*-?\d/.test(attribute) ? parseInt(attribute, 10) : undefined;
}
