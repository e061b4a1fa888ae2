// Rewrites what Mammoth would drop or misplace into the plain paragraphs, runs and cells that it reads.
import { Element, Text } from 'domhandler';
import { DomUtils } from 'htmlparser2';
import type { LeftOut } from '../left-out.js';
import type { WordNumbering } from './docx-numbering.js';
import type { WordStyles } from './docx-styles.js';
import { attribute, child, children, descendants, isOn, nameOf, replace, textOf, valueAt } from './xml.js';

const DEEPEST_BULLET = 4;
export const STYLE_MAP = Array.from(
  { length: DEEPEST_BULLET + 1 },
  (_, depth) => `p.Bullet${depth} => ${'ul > li > '.repeat(depth)}ul > li:fresh`,
);

/** Longer text is only being aligned. */
const LONGEST_LIFTED = 3;
const SYMBOL_FONT = /^(?:wingdings|webdings|symbol)/i;

export class WordRewriter {
  /** `prefix` is the one that the document gives to Word's own names, with its colon. */
  constructor(
    private readonly prefix: string,
    private readonly styles: WordStyles,
    private readonly numbering: WordNumbering,
    private readonly leftOut: LeftOut,
  ) {}

  rewrite(root: Element): void {
    this.unwrap(root);
    for (const row of descendants(root, 'tr')) this.fillSkippedColumns(row);
    for (const field of descendants(root, 'ddList')) this.showChoice(field);
    for (const paragraph of descendants(root, 'p').filter(({ name }) => name === `${this.prefix}p`)) {
      for (const run of descendants(paragraph, 'r')) this.rewriteRun(run, paragraph);
      this.rewriteParagraph(paragraph);
    }
  }

  paragraph(text: string): Element {
    return this.make('p', undefined, [this.run(text)]);
  }

  private unwrap(root: Element): void {
    if (descendants(root, 'delText').length) this.leftOut.add('text that tracked changes delete');
    // Mammoth gets no styles, and a bookmark between two rows would undo the merging of their cells.
    for (const gone of descendants(root, 'tblStyle', 'bookmarkStart', 'rt')) DomUtils.removeElement(gone);
    for (const wrapper of descendants(root, 'fldSimple', 'bdo', 'dir')) replace(wrapper, children(wrapper));
    for (const ruby of descendants(root, 'ruby')) replace(ruby, descendants(ruby, 't'));
    for (const space of descendants(root, 'br', 'cr', 'ptab'))
      replace(space, [this.make(nameOf(space) === 'ptab' ? 'tab' : 'br')]);
    for (const equation of descendants(root, 'oMathPara', 'oMath')) {
      this.leftOut.add('equations');
      replace(equation, [this.run(' [An equation.] ')]);
    }
    for (const box of descendants(root, 'txbxContent').reverse()) {
      const anchor = ancestor(box, 'p');
      if (anchor && !ancestor(box, 'del')) for (const block of children(box).reverse()) DomUtils.append(anchor, block);
    }
  }

  private fillSkippedColumns(row: Element): void {
    const properties = child(row, 'trPr');
    const skipped = valueAt(properties, 'gridBefore');
    if (!properties || !Number(skipped)) return;
    DomUtils.append(
      properties,
      this.make('tc', undefined, [this.make('tcPr', undefined, [this.make('gridSpan', skipped)])]),
    );
  }

  private showChoice(list: Element): void {
    const chosen = children(list, 'listEntry')[Number(valueAt(list, 'result') ?? valueAt(list, 'default') ?? 0)];
    const run = ancestor(list, 'r');
    if (run) DomUtils.prepend(run, this.run(attribute(chosen, 'val') ?? ''));
  }

  private rewriteRun(run: Element, paragraph: Element): void {
    const property = (name: string): Element | undefined => this.styles.ofRun(run, paragraph, name);
    if (isOn(property('vanish'))) {
      if (descendants(run, 't').length) this.leftOut.add('hidden text');
      for (const text of descendants(run, 't', 'sym')) DomUtils.removeElement(text);
      return;
    }
    const font = attribute(property('rFonts'), 'ascii') ?? '';
    if (SYMBOL_FONT.test(font)) for (const text of children(run, 't')) replace(text, this.symbols(textOf(text), font));
    const isStruck = isOn(property('strike')) || isOn(property('dstrike'));
    const isLifted = Number(attribute(property('position'), 'val')) > 0 && textOf(run).trim().length <= LONGEST_LIFTED;
    const alignment = isLifted ? 'superscript' : attribute(property('vertAlign'), 'val');
    const looks = [
      ...(isStruck ? [this.make('strike')] : []),
      ...(alignment ? [this.make('vertAlign', alignment)] : []),
    ];
    for (const old of children(run, 'rPr')) DomUtils.removeElement(old);
    if (looks.length) DomUtils.prependChild(run, this.make('rPr', undefined, looks));
  }

  private rewriteParagraph(paragraph: Element): void {
    // Mammoth joins a paragraph whose end is deleted to the next.
    if (['del', 'moveFrom'].some((change) => child(paragraph, 'pPr', 'rPr', change))) return;
    this.markColumns(paragraph);
    const marker = this.numbering.next(paragraph);
    const level = this.styles.headingLevel(paragraph);
    const bullet = marker && marker.label === undefined && `Bullet${Math.min(marker.depth, DEEPEST_BULLET)}`;
    const style = level ? `Heading${level}` : bullet;
    for (const old of children(paragraph, 'pPr')) DomUtils.removeElement(old);
    if (marker?.label) DomUtils.prependChild(paragraph, this.run(`${marker.label} `));
    if (style) DomUtils.prependChild(paragraph, this.make('pPr', undefined, [this.make('pStyle', style)]));
  }

  /** Columns may be set with tabs, and then two in a row leave one empty. */
  private markColumns(paragraph: Element): void {
    const pieces = descendants(paragraph, 'r').flatMap((run) => children(run));
    const start = pieces.findIndex((piece) => nameOf(piece) === 't');
    const tabs = pieces.slice(Math.max(start, 0)).filter((piece) => nameOf(piece) === 'tab');
    if (start < 0 || tabs.length < 2) return;
    for (const tab of tabs) replace(tab, [this.make('t', undefined, [new Text(' | ')])]);
  }

  /** In such a font a letter stands for a sign, as "þ" does for a ticked box. */
  private symbols(text: string, font: string): Element[] {
    return [...text].map((character) => {
      const code = character.charCodeAt(0).toString(16).toUpperCase();
      if (!/^(?:F0)?..$/.test(code)) return this.make('t', undefined, [new Text(character)]);
      return new Element(`${this.prefix}sym`, { [`${this.prefix}font`]: font, [`${this.prefix}char`]: code });
    });
  }

  private run(text: string): Element {
    return this.make('r', undefined, [this.make('t', undefined, [new Text(text)])]);
  }

  private make(name: string, value?: string, content: (Element | Text)[] = []): Element {
    const element = new Element(this.prefix + name, value === undefined ? {} : { [`${this.prefix}val`]: value });
    for (const node of content) DomUtils.appendChild(element, node);
    return element;
  }
}

function ancestor(element: Element, name: string): Element | undefined {
  const { parent } = element;
  if (!(parent instanceof Element)) return undefined;
  return nameOf(parent) === name ? parent : ancestor(parent, name);
}
