import type { Element } from 'domhandler';
import { attribute, child, children, valueAt } from './xml.js';

/** Styles may be based on each other in a circle. */
const MOST_ANCESTORS = 20;
const DEEPEST_HEADING = 6;

/** A Word document's styles, from which a paragraph or a run has the properties that it does not set itself. */
export class WordStyles {
  private readonly byId: Map<string | undefined, Element>;

  constructor(root: Element | undefined) {
    this.byId = new Map(children(root, 'style').map((style) => [attribute(style, 'styleId'), style]));
  }

  /** The style and those that it is based on, nearest first. */
  lineage(id: string | undefined): Element[] {
    const styles: Element[] = [];
    let style = id === undefined ? undefined : this.byId.get(id);
    while (style && styles.push(style) < MOST_ANCESTORS) style = this.byId.get(valueAt(style, 'basedOn') ?? '');
    return styles;
  }

  ofParagraph(paragraph: Element, ...path: string[]): Element | undefined {
    return nearest([paragraph, ...this.lineage(valueAt(paragraph, 'pPr', 'pStyle'))], ['pPr', ...path]);
  }

  ofRun(run: Element, paragraph: Element, name: string): Element | undefined {
    const styles = [valueAt(run, 'rPr', 'rStyle'), valueAt(paragraph, 'pPr', 'pStyle')].flatMap((id) =>
      this.lineage(id),
    );
    return nearest([run, ...styles], ['rPr', name]);
  }

  headingLevel(paragraph: Element): number | undefined {
    const id = valueAt(paragraph, 'pPr', 'pStyle');
    const names = [id, ...this.lineage(id).map((style) => valueAt(style, 'name'))];
    const byName = names.map((name) => /^(?:heading ?(\d)?|title)$/i.exec(name ?? '')).find(Boolean);
    const outline = attribute(this.ofParagraph(paragraph, 'outlineLvl'), 'val');
    const level = outline ? Number(outline) + 1 : byName && Number(byName[1] ?? 1);
    return level && level <= DEEPEST_HEADING ? level : undefined;
  }
}

function nearest(holders: Element[], path: string[]): Element | undefined {
  return holders.map((holder) => child(holder, ...path)).find(Boolean);
}
