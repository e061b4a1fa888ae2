import { selectAll } from 'css-select';
import type { AnyNode, Document, Element } from 'domhandler';
import { DomUtils } from 'htmlparser2';
import { type Container, parse, type Root } from 'postcss';
import type { Look } from '../../markdown/syntax.js';

type Style = Record<string, string | undefined>;

const PROPERTIES = /^(?:display|visibility|text-decoration(?:-line)?|vertical-align)$/;
const NEVER_SHOWN = new Set(['head', 'title', 'script', 'style', 'template', 'datalist', 'rp']);
const STRUCK = new Set(['del', 's', 'strike']);
const BLOCKS = new Set(
  `address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure footer
  form header hgroup hr legend li main nav option p section summary td th tr`.split(/\s+/),
);

/** How a page's elements look, by their tags, their `style` and the page's own style sheets. */
export class Styles {
  private readonly fromSheets = new Map<Element, Style>();
  private readonly known = new Map<Element, Style>();

  constructor(document: Document) {
    const sheets = DomUtils.getElementsByTagName('style', document).filter(({ attribs }) => attribs.media !== 'print');
    const rules = sheets.flatMap((sheet) => rulesIn(DomUtils.textContent(sheet)));
    for (const { selector, style } of rules.sort((a, b) => a.weight - b.weight)) {
      for (const element of matching(selector, document))
        this.fromSheets.set(element, { ...this.fromSheets.get(element), ...style });
    }
  }

  isHidden(element: Element): boolean {
    const { display, visibility } = this.of(element);
    const { hidden } = element.attribs;
    if (visibility === 'hidden' || visibility === 'collapse') return true;
    return display ? display === 'none' : hidden !== undefined && hidden !== 'until-found';
  }

  isUnseen(element: Element): boolean {
    return NEVER_SHOWN.has(element.name) || this.isHidden(element);
  }

  isBlock(element: Element): boolean {
    return BLOCKS.has(element.name) || /^(?:block|flex|grid|table|list-item)/.test(this.of(element).display ?? '');
  }

  /** Whether it stands apart from its neighbours on a line, with no space between them in the source. */
  isBox(element: Element): boolean {
    const around = element.parent && 'attribs' in element.parent ? this.of(element.parent) : {};
    return element.name === 'button' || /flex|grid/.test(around.display ?? '');
  }

  lookOf(element: Element, around: Look): Look {
    const style = this.of(element);
    const decoration = style['text-decoration-line'] ?? style['text-decoration'] ?? '';
    const alignment = style['vertical-align'];
    const isRaised =
      element.name === 'sup' || alignment === 'super' || (element.name === 'span' && /top/.test(alignment ?? ''));
    const isLowered = element.name === 'sub' || alignment === 'sub';
    return {
      isStruck: around.isStruck || STRUCK.has(element.name) || decoration.includes('line-through'),
      script: isRaised ? 'super' : isLowered ? 'sub' : around.script,
    };
  }

  private of(element: Element): Style {
    const { style } = element.attribs;
    if (!style) return this.fromSheets.get(element) ?? {};
    const known = this.known.get(element) ?? { ...this.fromSheets.get(element), ...styleIn(parseCss(style)) };
    this.known.set(element, known);
    return known;
  }
}

/** Those for a screen. A rule for some screens only can show an element, and never hides one. */
function rulesIn(css: string): { selector: string; style: Style; weight: number }[] {
  const rules: ReturnType<typeof rulesIn> = [];
  parseCss(css.replace(/<!--|-->/g, '')).walkRules((rule) => {
    const style = styleIn(rule);
    const condition = rule.parent?.type === 'atrule' && rule.parent.name !== 'layer' ? rule.parent.params : '';
    const hides = style.display === 'none' || style.visibility === 'hidden';
    if (!Object.keys(style).length || rule.parent?.type === 'rule' || condition === 'print') return;
    if (hides && condition.includes('(')) return;
    for (const selector of rule.selectors) rules.push({ selector, style, weight: specificity(selector) });
  });
  return rules;
}

function styleIn({ nodes = [] }: Container): Style {
  const declarations = nodes.filter((node) => node.type === 'decl');
  const entries = declarations.map(({ prop, value }) => [prop.toLowerCase(), value.toLowerCase()] as const);
  return Object.fromEntries(entries.filter(([property]) => PROPERTIES.test(property)));
}

function specificity(selector: string): number {
  const count = (pattern: RegExp): number => selector.match(pattern)?.length ?? 0;
  return 10_000 * count(/#/g) + 100 * count(/[.:[]/g) + count(/(?:^|[\s>+~])[a-z]/gi);
}

/** A browser too passes over styles that it can't read. */
function parseCss(css: string): Root {
  try {
    // A comment in the text can name a source map, which would be read from the disk.
    return parse(css, { map: { prev: false } });
  } catch {
    return parse('');
  }
}

function matching(selector: string, document: Document): Element[] {
  try {
    return selectAll<AnyNode, Element>(selector, document);
  } catch {
    // It is for something other than an element, such as `::before`.
    return [];
  }
}
