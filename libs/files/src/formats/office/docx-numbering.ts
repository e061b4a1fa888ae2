// Word stores no clause's number. It counts as it lays the document out, and so does this.
import type { Element } from 'domhandler';
import { counter } from '../../markdown/counters.js';
import type { WordStyles } from './docx-styles.js';
import { attribute, child, children, isOn, valueAt } from './xml.js';

/** A bullet has no label. */
export type Marker = { depth: number; label?: string };

const LEVELS = 9;
const COUNTER_STYLES = new Map(
  Object.entries({ lowerLetter: 'a', upperLetter: 'A', lowerRoman: 'i', upperRoman: 'I' }),
);
const TICK_OR_BOX = /[☐☑☒✓✔✗✘]/;

export class WordNumbering {
  private readonly lists: Map<string | undefined, Element>;
  private readonly definitions: Map<string | undefined, Element>;
  /** Lists of one definition count together. A level that has not begun has no count. */
  private readonly counts = new Map<Element, (number | undefined)[]>();
  private readonly usedOverrides = new Set<Element>();

  constructor(
    root: Element | undefined,
    private readonly styles: WordStyles,
  ) {
    const byId = (name: string): Map<string | undefined, Element> =>
      new Map(children(root, name).map((element) => [attribute(element, `${name}Id`), element]));
    this.lists = byId('num');
    this.definitions = byId('abstractNum');
  }

  /** Call it for each paragraph, in order. */
  next(paragraph: Element): Marker | undefined {
    const listId = attribute(this.styles.ofParagraph(paragraph, 'numPr', 'numId'), 'val');
    const list = listId === undefined ? undefined : this.lists.get(listId);
    const definition = list && this.definitionOf(list);
    if (!list || !definition) return undefined;
    const overrides = byLevel(children(list, 'lvlOverride'));
    const levels = byLevel(children(definition, 'lvl')).map((level, depth) => child(overrides[depth], 'lvl') ?? level);
    const depth = this.depthOf(paragraph, levels);
    const level = levels[depth];
    if (!level) return undefined;

    const counts = this.count(definition, levels, overrides, depth);
    const pattern = valueAt(level, 'lvlText') ?? '';
    if (valueAt(level, 'numFmt') === 'bullet') return { depth, label: TICK_OR_BOX.exec(pattern)?.[0] };
    const label = pattern.replace(/%(\d)/g, (_, place: string) => {
      const format = isOn(child(level, 'isLgl')) ? 'decimal' : valueAt(levels[Number(place) - 1], 'numFmt');
      return formatted(counts[Number(place) - 1] ?? 0, format);
    });
    return { depth, label };
  }

  private definitionOf(list: Element): Element | undefined {
    const own = this.definitions.get(valueAt(list, 'abstractNumId'));
    const [style] = this.styles.lineage(valueAt(own, 'numStyleLink'));
    const linked = style && this.lists.get(valueAt(style, 'pPr', 'numPr', 'numId'));
    return linked ? this.definitions.get(valueAt(linked, 'abstractNumId')) : own;
  }

  private depthOf(paragraph: Element, levels: (Element | undefined)[]): number {
    const set = attribute(this.styles.ofParagraph(paragraph, 'numPr', 'ilvl'), 'val');
    if (set !== undefined) return Number(set);
    const style = valueAt(paragraph, 'pPr', 'pStyle');
    return Math.max(
      0,
      levels.findIndex((level) => style && valueAt(level, 'pStyle') === style),
    );
  }

  private count(
    definition: Element,
    levels: (Element | undefined)[],
    overrides: (Element | undefined)[],
    depth: number,
  ): (number | undefined)[] {
    const counts = this.counts.get(definition) ?? [];
    this.counts.set(definition, counts);
    for (const [place, level] of levels.entries()) {
      const restart = child(overrides[place], 'startOverride');
      if (place > depth) {
        if (depth < Number(valueAt(level, 'lvlRestart') ?? LEVELS)) counts[place] = undefined;
        continue;
      }
      const isRestarted = place === depth && restart !== undefined && !this.usedOverrides.has(restart);
      if (isRestarted) this.usedOverrides.add(restart);
      const count = isRestarted ? undefined : counts[place];
      const first = Number(attribute(restart, 'val') ?? valueAt(level, 'start') ?? 1);
      counts[place] = count === undefined ? first : count + Number(place === depth);
    }
    return counts;
  }
}

function byLevel(elements: Element[]): (Element | undefined)[] {
  return Array.from({ length: LEVELS }, (_, depth) =>
    elements.find((element) => attribute(element, 'ilvl') === `${depth}`),
  );
}

/** A count in words, or in another script's numerals, is given in digits. */
function formatted(count: number, format = ''): string {
  if (format === 'none' || format === 'bullet') return '';
  if (format === 'decimalZero') return String(count).padStart(2, '0');
  return counter(count, COUNTER_STYLES.get(format), 'doubled');
}
