import { messageOf, parseJson } from '#core';
import { AttemptError } from '../attempt.error.js';
import { providerError } from '../http/provider-error.js';

/** Errors are known by their fields, since each provider's package may have its own copy of the classes. */
interface SdkError extends Error {
  statusCode?: number;
  responseBody?: string;
  responseHeaders?: Record<string, string>;
}

const UNREADABLE = /^AI_(JSONParse|TypeValidation|InvalidResponseData|EmptyResponseBody)Error$/;
const NOT_CALLED = /^AI_(InvalidArgument|InvalidPrompt|UnsupportedFunctionality|NoSuchModel|LoadSetting)Error$/;

/** Sorts whatever a model of the AI SDK throws, or sends as an error part, as any other provider's errors are. */
export function asAttemptError(thrown: unknown, isKeyKnown: boolean): AttemptError {
  const error = read(thrown);
  if (error.code !== 'unauthorized' || isKeyKnown || !error.hints.status) return error;
  return new AttemptError('unauthorized', `HTTP ${error.hints.status}: the provider refused the key.`, error.hints);
}

function read(thrown: unknown): AttemptError {
  if (thrown instanceof AttemptError) return thrown;
  const { name, stack, message, statusCode, responseBody, responseHeaders, cause } = Object(thrown) as SdkError;
  if (statusCode && statusCode >= 300) {
    return providerError(
      parseJson(responseBody ?? '') || responseBody || message,
      statusCode,
      new Headers(responseHeaders),
    );
  }
  // Not an Error at all, but the body of one that came inside a stream.
  if (!stack) return providerError(thrown);
  if (name === 'AI_LoadAPIKeyError') return new AttemptError('unauthorized', message);
  if (NOT_CALLED.test(name)) return new AttemptError('rejected', message);
  if (UNREADABLE.test(name)) return new AttemptError('unreadable_reply', message);
  return new AttemptError('connection_failed', `The model gave no whole reply: ${messageOf(cause ?? thrown)}.`);
}
