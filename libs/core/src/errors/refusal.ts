import type { RefusalCode, RefusalKind } from './codes.js';

export interface FieldProblem {
  field: string;
  message: string;
}

/** A request that a client can be told about. Libraries throw it; the API maps its kind to a status. */
export class Refusal extends Error {
  constructor(
    readonly kind: RefusalKind,
    readonly code: RefusalCode,
    message: string,
    readonly details?: FieldProblem[] | Record<string, unknown>,
  ) {
    super(message);
  }
}

/** Also the answer for a malformed id and for somebody else's, so that neither can be told apart. */
export function notFound(what: string): Refusal {
  return new Refusal('not_found', 'not_found', `No such ${what}.`);
}

export function invalidField(field: string, message: string): Refusal {
  return new Refusal('invalid', 'invalid_request', message, [{ field, message }]);
}

export function limitReached(code: RefusalCode<'limited'>, message: string, retryAfterSeconds: number): Refusal {
  return new Refusal('limited', code, message, { retry_after: retryAfterSeconds });
}

/** For the server's own work, where nobody can be told that it came too late or that its subject is gone. */
export function ignoreRefusal(error: unknown): undefined {
  if (!(error instanceof Refusal)) throw error;
}
