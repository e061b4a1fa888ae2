import { isScaleWord } from './figures.js';
import { currencyBeside, isUnit } from './units.js';
import type { Placed } from './value.types.js';

const REACH = 24;
/** Such as "### ", "- **Step " or a row's first bar. */
const LINE_START = /(?:^|\n)(?<marks>[ \t>#*_(|-]*)(?<label>\p{Lu}\p{Ll}+ )?$/u;
const NUMBER = /^[1-9]\d{0,2}(?:\.(?:0|[1-9]\d?)){0,5}$/;
const AFTER = /^(?<sign>[.):]?)[*_]{0,2}(?:\s+|$)[*_]{0,2}(?<word>\||\p{L}*)/u;
const REFERENCE = /(?:\b(?:see|section|step|part|point|item)|§) ?$/i;
const LARGEST_FIRST_SECTION = 12;

/** Tells the numbers of an answer's own lists, steps and sections from figures that begin a line: they count up. */
export class Outline {
  private readonly seen = new Set<string>();

  constructor(private readonly prose: string) {}

  /** Ask of each value in turn. */
  isOwnNumber({ text, at }: Placed): boolean {
    const end = at + text.length;
    if (this.seen.has(text) && REFERENCE.test(this.prose.slice(Math.max(0, at - REACH), at))) return true;
    const before = NUMBER.test(text) && LINE_START.exec(this.prose.slice(Math.max(0, at - REACH), at));
    const after = before && AFTER.exec(this.prose.slice(end, end + REACH));
    if (!before || !after || currencyBeside(this.prose, at, end)) return false;
    const { marks = '', label = '' } = before.groups ?? {};
    const { sign, word = '' } = after.groups ?? {};
    const places = text.split('.').map(Number);
    const isMeasure = isScaleWord(word) || (word.length > 1 && isUnit(word, text));
    const isTitled = /^\P{Ll}/u.test(word) && !isMeasure;
    const isHeading = marks.includes('#') && word !== '' && !isMeasure;
    const isMarked =
      Boolean(sign) || isHeading || (places.length > 1 ? isTitled && word !== '|' : word === '|' || Boolean(label));
    const isFirstSection =
      isHeading && isTitled && places.length > 1 && places.every((place) => place <= LARGEST_FIRST_SECTION);
    if (!isMarked || !(isFirstSection || this.follows(label, places))) return false;
    for (let depth = 1; depth <= places.length; depth += 1) this.seen.add(label + places.slice(0, depth).join('.'));
    return true;
  }

  private follows(label: string, places: number[]): boolean {
    const [last, parent] = [places.at(-1) as number, places.slice(0, -1)];
    if (last > 1) return this.seen.has(label + [...parent, last - 1].join('.'));
    return !parent.length || this.seen.has(label + parent.join('.')) || this.follows(label, parent);
  }
}
