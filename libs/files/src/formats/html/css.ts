// The few properties that decide what a page says: whether text is shown, struck or raised, and where it breaks.
import { compile } from 'css-select';
import type { AnyNode, Document, Element } from 'domhandler';
import { DomUtils } from 'htmlparser2';
import type { Container } from 'postcss';
import parse from 'postcss-safe-parser';

/** One that is `!important` has "!" before its name. */
export type Style = Record<string, string | undefined>;

const PROPERTIES = /^(?:display|visibility|text-decoration(?:-line)?|vertical-align|position|top)$/;
const LAST_CLASS = /\.([\w-]+)$/;
// A comment in the text can name a source map, which would be read from the disk.
const OPTIONS = { map: { prev: false } };

export function inlineStyle(css: string): Style {
  return styleIn(parse(css, OPTIONS) as Container);
}

export function stylesFromSheets(document: Document): Map<Element, Style> {
  const sheets = DomUtils.getElementsByTagName('style', document).filter(({ attribs }) => attribs.media !== 'print');
  const rules = sheets.flatMap((sheet) => rulesIn(DomUtils.textContent(sheet))).sort((a, b) => a.weight - b.weight);
  const all = rules.length ? DomUtils.findAll(() => true, document.children) : [];
  const byClass = new Map<string, Element[]>();
  for (const element of all) {
    for (const name of element.attribs.class?.split(/\s+/) ?? [])
      byClass
        .set(name, byClass.get(name) ?? [])
        .get(name)
        ?.push(element);
  }
  const styles = new Map<Element, Style>();
  for (const { selector, style } of rules) {
    const name = LAST_CLASS.exec(selector)?.[1];
    for (const element of matching(selector, name ? (byClass.get(name) ?? []) : all))
      styles.set(element, { ...styles.get(element), ...style });
  }
  return styles;
}

/** Those for a screen. A rule for some screens only can show an element, and never hides one. */
function rulesIn(css: string): { selector: string; style: Style; weight: number }[] {
  const rules: ReturnType<typeof rulesIn> = [];
  parse(css.replace(/<!--|-->/g, ''), OPTIONS).walkRules((rule) => {
    const style = styleIn(rule);
    const condition = rule.parent?.type === 'atrule' && rule.parent.name !== 'layer' ? rule.parent.params : '';
    const hides = Object.values(style).some((value) => value === 'none' || value === 'hidden');
    if (!Object.keys(style).length || rule.parent?.type === 'rule' || condition === 'print') return;
    if (hides && condition.includes('(')) return;
    for (const selector of rule.selectors) rules.push({ selector, style, weight: specificity(selector) });
  });
  return rules;
}

function styleIn({ nodes = [] }: Container): Style {
  const declarations = nodes.filter((node) => node.type === 'decl');
  const wanted = declarations.filter(({ prop }) => PROPERTIES.test(prop.toLowerCase()));
  return Object.fromEntries(
    wanted.map(({ prop, value, important }) => [`${important ? '!' : ''}${prop.toLowerCase()}`, value.toLowerCase()]),
  );
}

function specificity(selector: string): number {
  const count = (pattern: RegExp): number => selector.match(pattern)?.length ?? 0;
  return 10_000 * count(/#/g) + 100 * count(/[.:[]/g) + count(/(?:^|[\s>+~])[a-z]/gi);
}

function matching(selector: string, elements: Element[]): Element[] {
  try {
    return elements.filter(compile<AnyNode, Element>(selector));
  } catch {
    // It is for something other than an element, such as `::before`.
    return [];
  }
}
