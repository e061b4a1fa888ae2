import type { SlicedWork } from '#core';
import type { AnswerReceipt } from '#runs';
import type { Answer } from './answer-values.js';
import type { StatedValue } from './stated-values.js';
import { judge, type Verdict, verdictFrom, withinLimits } from './receipts.js';
import { findLongForm } from './short-forms.js';
import type { Find } from './value.types.js';

/** A receipt for each place in an answer that holds an identifier or a figure. */
export function* receiptsForAnswer(answer: Answer, find: Find): SlicedWork<AnswerReceipt[]> {
  // By place, since the pieces of one identifier each give the whole.
  const verdicts = new Map<string, Verdict>();
  for (const said of answer.values) {
    for (const verdict of judgeInProse(said, answer.prose, find)) {
      verdicts.set(`${verdict.at} ${verdict.value.length}`, verdict);
    }
    yield;
  }
  const receipts: AnswerReceipt[] = [];
  for (const { value, at, source } of withinLimits([...verdicts.values()])) {
    const start = answer.offsetOf(at);
    const end = answer.offsetOf(at + value.length);
    receipts.push({ value: answer.content.slice(start, end), start, end, source });
    yield;
  }
  return receipts.sort((a, b) => a.start - b.start);
}

function judgeInProse(said: StatedValue, prose: string, find: Find): Verdict[] {
  const verdicts = judge(said, find);
  const mayBeShort = said.keys.length > 0 && said.form !== 'date' && verdicts.some(({ source }) => !source);
  const longForm = mayBeShort && findLongForm(said, prose, find);
  return longForm ? [verdictFrom(longForm, said)] : verdicts;
}
