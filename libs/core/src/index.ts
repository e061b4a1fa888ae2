export { backoff } from './backoff.js';
export { exitOnError, messageOf, StartError } from './errors/operator.errors.js';
export { type FieldProblem, ignoreRefusal, invalidField, limitReached, notFound, Refusal } from './errors/refusal.js';
export { cleanJson, cleanText } from './text/clean.js';
export { parseContentType } from './text/content-type.js';
export { decodeText } from './text/decode.js';
export { withoutFence } from './text/fence.js';
export { INVISIBLE } from './text/invisible.js';
export { isObject } from './text/is-object.js';
export { parseJson } from './text/parse-json.js';
export { findRoundedNumber } from './text/rounded-number.js';
export { BYTES_PER_TOKEN, estimateTokens, shorten } from './text/size.js';
export { type SlicedWork, Slices } from './fairness/slices.js';
export { Semaphore } from './fairness/semaphore.js';
export { Bm25, countsOf, matchesSql } from './keywords/bm25.js';
export { distinctiveWordsOf, KEYWORDS_VERSION, keywordsOf, queryKeywordsOf, weightOf } from './keywords/keywords.js';
export { askInTime, HookFailure } from './errors/hook-failure.js';
export { valueAt } from './text/value-at.js';
export { type FrontMatter, splitFrontMatter } from './text/front-matter.js';
export { isStopWord } from './keywords/stop-words.js';
export { unlessAborted, wait, withDeadline } from './signals.js';
export {
  REFUSALS,
  type RefusalCode,
  type RefusalKind,
  RUN_FAILURES,
  type RunFailureCode,
  TOOL_ERRORS,
} from './errors/codes.js';
