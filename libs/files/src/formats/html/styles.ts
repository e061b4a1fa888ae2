import { type Document, type Element, isTag } from 'domhandler';
import { DomUtils } from 'htmlparser2';
import type { Look } from '../../markdown/syntax.js';
import { inlineStyle, type Style, stylesFromSheets } from './css.js';

const NEVER_SHOWN = new Set([
  'head',
  'title',
  'script',
  'style',
  'template',
  'datalist',
  'rp',
  'noembed',
  'annotation',
]);
/** Longer text is only being aligned. */
const LONGEST_SHIFTED = 3;
const STRUCK = new Set(['del', 's', 'strike']);
const BLOCKS = new Set(
  `address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure footer
  form header hgroup hr legend li main nav option p section summary td th tr`.split(/\s+/),
);

/** How a page's elements look, by their tags, their `style` and the page's own style sheets. */
export class Styles {
  private readonly fromSheets: Map<Element, Style>;
  private readonly known = new Map<Element, Style>();

  constructor(document: Document) {
    this.fromSheets = stylesFromSheets(document);
  }

  isHidden(element: Element): boolean {
    const { display, visibility } = this.of(element);
    const { hidden } = element.attribs;
    if (visibility === 'hidden' || visibility === 'collapse') return true;
    if (element.name === 'dialog' && element.attribs.open === undefined) return true;
    return display ? display === 'none' : hidden !== undefined && hidden !== 'until-found';
  }

  /** An invisible element keeps its place. */
  takesNoRoom(element: Element): boolean {
    return this.isHidden(element) && this.of(element).visibility !== 'hidden';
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
    const isOwnBox = element.name === 'button' || /^inline-/.test(this.of(element).display ?? '');
    return isOwnBox || /flex|grid/.test(around.display ?? '');
  }

  lookOf(element: Element, around: Look): Look {
    const style = this.of(element);
    const decoration = style['text-decoration-line'] ?? style['text-decoration'] ?? '';
    const alignment = style['vertical-align'];
    const isShiftedUp = /top/.test(alignment ?? '') || (style.position === 'relative' && style.top?.startsWith('-'));
    const isShort =
      isShiftedUp &&
      /^(?:span|small)$/.test(element.name) &&
      DomUtils.textContent(element).trim().length <= LONGEST_SHIFTED;
    const isRaised = element.name === 'sup' || alignment === 'super' || isSecondOf('msup', element) || isShort;
    const isLowered = element.name === 'sub' || alignment === 'sub' || isSecondOf('msub', element);
    return {
      isStruck: around.isStruck || STRUCK.has(element.name) || decoration.includes('line-through'),
      script: isRaised ? 'super' : isLowered ? 'sub' : around.script,
    };
  }

  private of(element: Element): Style {
    const [inline, fromSheets] = [element.attribs.style, this.fromSheets.get(element)];
    if (!inline && !fromSheets) return {};
    const known = this.known.get(element);
    if (known) return known;
    const style = { ...fromSheets, ...(inline && inlineStyle(inline)) };
    for (const [name, value] of Object.entries(style)) if (name.startsWith('!')) style[name.slice(1)] = value;
    this.known.set(element, style);
    return style;
  }
}

/** The second of a formula's two parts is its power or its index. */
function isSecondOf(name: string, element: Element): boolean {
  const { parent } = element;
  return parent !== null && isTag(parent) && parent.name === name && parent.children.filter(isTag)[1] === element;
}
