import type { Receipt } from '#runs';
import { shorten } from '#text';
import type { ArgumentValue, Field } from './argument-values.js';
import type { Mention } from './source-index.js';
import type { Spelling } from './values.js';

const MOST_RECEIPTS = 1000;
const MOST_CHARACTERS = 100_000;
const MOST_NAMED = 10;
const NAME_TOKENS = 100;

type Find = (key: string) => Mention | undefined;
type Verdict = Omit<Receipt, 'path'>;

/** Each value with its source. One that needs no source is listed only if it has one. */
export function receiptsFor(fields: Field[], find: Find): Receipt[] {
  const receipts = fields.flatMap(({ path, values }) => {
    const distinct = new Map(values.flatMap((value) => judge(value, find)).map((one) => [one.value, one]));
    return [...distinct.values()].map((verdict) => ({ path, ...verdict }));
  });
  const listed = withinLimits(receipts);
  if (listed.length === receipts.length) return receipts;
  return withinLimits(receipts.sort((a, b) => Number(Boolean(a.source)) - Number(Boolean(b.source))));
}

function judge(value: ArgumentValue, find: Find): Verdict[] {
  const { form, text, needsSource, wholes = [], parts = [] } = value;
  const cited = (needsSource ? [value, ...wholes] : [value]).map((spelling) => cite(spelling, find)).find(Boolean);
  if (cited) return [cited];
  if (!needsSource) return [];
  const inner = parts.flatMap((part) => judge(part, find));
  if (form === 'series' && isPair(text, parts) && inner.every(({ source }) => source)) return inner;
  return [{ value: text, source: null }, ...(text.includes('://') ? inner : [])];
}

/** Whether a series may be two figures. A range goes up, so "12345-7" is a number with its check digit. */
function isPair(text: string, parts: ArgumentValue[]): boolean {
  const [from, to] = parts.map((part) => Number(part.text));
  const isFalling = text.includes('-') && Number(from) > Number(to);
  return parts.length === 2 && !(isFalling && parts.some(({ needsSource }) => needsSource));
}

function cite({ text, keys }: Spelling, find: Find): Verdict | undefined {
  const mention = keys.map(find).find(Boolean);
  return (
    mention && { value: text, source: { ...mention.source, ...(mention.text !== text && { text: mention.text }) } }
  );
}

function withinLimits(receipts: Receipt[]): Receipt[] {
  let characters = 0;
  const last = receipts.findIndex(
    ({ path, value }, index) =>
      (characters += path.length + value.length) > MOST_CHARACTERS || index + 1 === MOST_RECEIPTS,
  );
  return last < 0 ? receipts : receipts.slice(0, last + 1);
}

/** What a `verified` session tells the model, if any value has no source. */
export function refuseUnsourced(receipts: Receipt[]): { error: 'ungrounded'; result: string } | undefined {
  const unsourced = receipts.filter(({ source }) => !source);
  if (!unsourced.length) return undefined;
  const named = unsourced.slice(0, MOST_NAMED).map(({ value, path }) => shorten(`${value} (at ${path})`, NAME_TOKENS));
  const others = unsourced.length - named.length;
  return {
    error: 'ungrounded',
    result:
      `Refused, so the tool did not run. No message or tool result holds ${named.join(', ')}${others ? ` and ${others} more` : ''}. ` +
      'Look the value up with a tool, calculate it with a tool from figures that you were given, or ask the user with ask_user.',
  };
}
