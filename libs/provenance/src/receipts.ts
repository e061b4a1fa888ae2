import type { Receipt, Source } from '#runs';
import type { Field } from './argument-values.js';
import type { StatedValue } from './stated-values.js';
import { soughtKeys } from './identifiers.js';
import { isLink } from './links.js';
import { findPhone } from './phones.js';
import type { Find, Mention, Placed } from './value.types.js';

const MOST_RECEIPTS = 1000;
const MOST_CHARACTERS = 100_000;

export interface Verdict {
  value: string;
  /** Where it starts in its text. */
  at: number;
  source: Source | null;
}

/** Each value of a call with its source. */
export function receiptsFor(fields: Field[], find: Find): Receipt[] {
  const receipts = fields.flatMap(({ path, values }) => {
    const distinct = new Map(values.flatMap((value) => judge(value, find)).map((one) => [one.value, one]));
    return [...distinct.values()].map(({ value, source }) => ({ path, value, source }));
  });
  return withinLimits(receipts);
}

/** A value's source, or those of its parts. One that needs no source is listed only if it has one. */
export function judge(said: StatedValue, find: Find): Verdict[] {
  const { form, text, at, needsSource, otherwise = [], wholes = [], parts = [] } = said;
  const spellings = needsSource ? [said, ...otherwise, ...wholes] : [said];
  const cited = spellings.map((spelling) => cite(spelling, find)).find(Boolean);
  if (cited) return [cited];
  if (!needsSource) return [];
  const inner = parts.flatMap((part) => judge(part, find));
  if (form === 'series' && isPair(text, parts) && inner.every(({ source }) => source)) return inner;
  return [{ value: text, at, source: null }, ...(isLink(said) ? inner : [])];
}

/** Whether a series may be two figures. A range goes up, so "12345-7" is a number with its check digit. */
function isPair(text: string, parts: StatedValue[]): boolean {
  const [from, to] = parts.map((part) => Number(part.text));
  const isFalling = /[-–]/.test(text) && Number(from) > Number(to);
  return parts.length === 2 && !(isFalling && parts.some(({ needsSource }) => needsSource));
}

function cite(spelling: Placed, find: Find): Verdict | undefined {
  const mention = soughtKeys(spelling).map(find).find(Boolean) ?? findPhone(spelling.text, find);
  return mention && verdictFrom(mention, spelling);
}

export function verdictFrom(mention: Mention, { text, at }: Placed): Verdict {
  return { value: text, at, source: { ...mention.source, ...(mention.text !== text && { text: mention.text }) } };
}

type Listed = Pick<Receipt, 'value' | 'source'> & { path?: string };

/** Of too many receipts, those without a source are kept first. */
export function withinLimits<T extends Listed>(receipts: T[]): T[] {
  if (firstThatFit(receipts).length === receipts.length) return receipts;
  return firstThatFit(receipts.sort((a, b) => Number(Boolean(a.source)) - Number(Boolean(b.source))));
}

function firstThatFit<T extends Listed>(receipts: T[]): T[] {
  let characters = 0;
  const last = receipts.findIndex(
    ({ path = '', value }, index) =>
      (characters += path.length + value.length) > MOST_CHARACTERS || index + 1 === MOST_RECEIPTS,
  );
  return last < 0 ? receipts : receipts.slice(0, last + 1);
}
