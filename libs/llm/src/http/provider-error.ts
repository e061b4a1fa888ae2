import type { Config } from '#config';
import { cleanText, shorten } from '#core';
import { type AttemptCode, AttemptError } from '../attempt.error.js';
import { countOf, fieldsOf, stringOf } from '../loose-json.js';
import { isOverflow, windowIn } from './overflow.js';
import { retryAfterMs } from './retry-after.js';

const SHOWN_TOKENS = 200;

/** Reads an error in any provider's shape. One that came inside a 200 has no `status`. */
export function providerError(body: unknown, status?: number, headers?: Headers): AttemptError {
  const outer: unknown = Array.isArray(body) ? body[0] : body;
  const inner = fieldsOf(outer).error ?? outer;
  const { message, code, type, param, details, n_ctx, metadata } = fieldsOf(inner);
  const own = stringOf(message) || stringOf(inner) || (inner ? JSON.stringify(message ?? inner) : 'No reason given.');
  // OpenRouter's own message says only that its provider failed.
  const said = `${own} ${stringOf(fieldsOf(metadata).raw)}`.trimEnd();
  const labels = `${stringOf(code)} ${stringOf(type)}`;
  const innerStatus = typeof code === 'number' && code >= 400 && code < 600 ? code : undefined;
  return new AttemptError(classify(status ?? innerStatus, labels, said), status ? `HTTP ${status}: ${said}` : said, {
    retryAfterMs: retryAfterMs(headers, details, said),
    param: stringOf(param),
    status,
    windowTokens: countOf(n_ctx) || windowIn(said),
  });
}

/** Fit to store and show. Secrets go first, since half of one would no longer be recognised. */
export function shownMessage(config: Config, error: AttemptError): string {
  return shorten(cleanText(config.withoutSecrets(error.message)).replace(/\s+/g, ' '), SHOWN_TOKENS);
}

function classify(status: number | undefined, labels: string, said: string): AttemptCode {
  if (status === 402 || labels.includes('insufficient_quota')) return 'quota_exceeded';
  if (status === 401 || status === 403 || labels.includes('invalid_api_key')) return 'unauthorized';
  if (status === 413 || isOverflow(`${labels} ${said}`)) return 'context_overflow';
  if (status === 429 || labels.includes('rate_limit')) return 'rate_limited';
  if (labels.includes('tool_use_failed')) return 'tool_use_failed';
  if (status === undefined) return /invalid_(request|prompt)/.test(labels) ? 'rejected' : 'server_error';
  if (status === 408 || status === 409 || status >= 500) return 'server_error';
  return 'rejected';
}
